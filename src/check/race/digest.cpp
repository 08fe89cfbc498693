// The digest is the sum of the aligned 64-bit words, each times a weight that rises by one from word to word.
#include "tilehost/check/race/digest.hpp"

#include <algorithm>
#include <cstring>

#include "tilehost/check/race/word_sums.hpp"
#include "tilehost/engine/move.hpp"
#include "tilehost/engine/walk.hpp"

namespace tilehost::check {
namespace {

using Word = std::uint64_t;

constexpr std::int64_t kWordBytes = sizeof(Word);
// Less is summed before the SIMD loop would have begun.
constexpr std::int64_t kShortRow = 2 * kSummedBytes;
constexpr std::int64_t kJoinedBytes = 8192;

Word weight_of(Address address) { return 0x9E3779B97F4A7C15 + static_cast<Word>(address) / kWordBytes; }

Word word_at(const std::byte* data) {
  Word word = 0;
  std::memcpy(&word, data, kWordBytes);
  return word;
}

[[gnu::always_inline]] inline Word digest_words(ByteRange where, const std::byte* data) {
  const std::int64_t size = where.size();
  Word digest = 0;
  if (size < kWordBytes) {
    for (; where.begin < where.end; ++where.begin) {
      digest += (std::to_integer<Word>(*data++) << 8 * (where.begin & (kWordBytes - 1))) * weight_of(where.begin);
    }
    return digest;
  }
  // The words at the ends are shifted into place, which drops the bytes of their neighbours.
  const std::int64_t skew = where.begin & (kWordBytes - 1);
  Word weight = weight_of(where.begin);
  digest = (word_at(data) << 8 * skew) * weight;
  std::int64_t at = kWordBytes - skew;
  for (; at + kWordBytes <= size; at += kWordBytes) digest += word_at(data + at) * ++weight;
  if (at == size) return digest;
  return digest + (word_at(data + size - kWordBytes) >> 8 * (at + kWordBytes - size)) * ++weight;
}

// Rows that go end to end are joined first, since each would begin and end within a word.
Word digest_joined(const engine::Block& block, std::int64_t bytes) {
  alignas(64) std::byte joined[kJoinedBytes];
  const engine::Plane& origin = block.planes[1];
  Word digest = 0;
  for (std::int64_t row = 0; row < block.rows; row += kJoinedBytes / bytes) {
    const std::int64_t rows = std::min(block.rows - row, kJoinedBytes / bytes);
    engine::copy({joined, engine::DType::kU8, {{rows, bytes}, {bytes, 1}}},
                 {origin.row(row), engine::DType::kU8, {{rows, origin.row_stride}, {bytes, 1}}});
    digest += digest_of(ByteRange{0, rows * bytes}.moved(address_of(block.planes[0].row(row))), joined);
  }
  return digest;
}

}  // namespace

std::uint64_t digest_of(ByteRange where, const std::byte* data) {
  if (where.size() < kShortRow) return digest_words(where, data);
  const std::int64_t head = -where.begin & (kWordBytes - 1);
  const std::int64_t body = (where.size() - head) & -kSummedBytes;
  const Word digest = weighted_sum({data + head, body, weight_of(where.begin + head)});
  if (body == where.size()) return digest;
  return digest + digest_words({where.begin, where.begin + head}, data) +
         digest_words({where.begin + head + body, where.end}, data + head + body);
}

std::uint64_t digest_of(const Pattern& pattern) {
  Word digest = 0;
  for (std::int64_t index = 0; index < pattern.count; ++index) {
    if ((pattern.holes >> index % Pattern::kPeriod & 1) != 0) continue;
    pattern.footprint->for_each_row(pattern.first + index * pattern.step,
                                    [&](ByteRange row) { digest += digest_of(row, pointer_to(row.begin)); });
  }
  return digest;
}

std::uint64_t digest_of_copy(const engine::View& to, const engine::View& from) {
  const std::int64_t size = to.element_size();
  Word digest = 0;
  engine::walk({&to, &from}, [&](const engine::Block& block) {
    const engine::Plane& target = block.planes[0];
    const engine::Plane& origin = block.planes[1];
    const std::int64_t piece = target.stride == size && origin.stride == size ? block.length : 1;
    const std::int64_t bytes = piece * size;
    if (bytes % kLeastSummed == 0 && (address_of(target.base) | target.row_stride) % kWordBytes == 0) {
      digest += weighted_sum({origin.base, bytes, weight_of(address_of(target.base)), block.rows, origin.row_stride,
                              static_cast<Word>(target.row_stride / kWordBytes)});
      return;
    }
    if (piece == block.length && target.row_stride == bytes && bytes <= kJoinedBytes / 8 && block.rows >= 8) {
      digest += digest_joined(block, bytes);
      return;
    }
    Word sum = 0;
    for (std::int64_t row = 0; row < block.rows; ++row) {
      for (std::int64_t index = 0; index < block.length; index += piece) {
        const ByteRange where = ByteRange{0, bytes}.moved(address_of(target.row(row) + index * target.stride));
        const std::byte* const data = origin.row(row) + index * origin.stride;
        sum += bytes < kShortRow ? digest_words(where, data) : digest_of(where, data);
      }
    }
    digest += sum;
  });
  return digest;
}

}  // namespace tilehost::check
