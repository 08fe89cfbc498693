// The digest is the sum of the aligned 64-bit words, each times a weight that rises by one from word to word.
#include "tilehost/check/race/digest.hpp"

#include <cstring>

#include "tilehost/check/race/word_sums.hpp"
#include "tilehost/engine/walk.hpp"

namespace tilehost::check {
namespace {

using Word = std::uint64_t;

constexpr std::int64_t kWordBytes = sizeof(Word);

Word weight_of(Address address) { return 0x9E3779B97F4A7C15 + static_cast<Word>(address) / kWordBytes; }

Word digest_words(ByteRange where, const std::byte* data) {
  Word digest = 0;
  const auto add_bytes = [&](Address end) {
    for (; where.begin < end; ++where.begin) {
      digest += (std::to_integer<Word>(*data++) << 8 * (where.begin & (kWordBytes - 1))) * weight_of(where.begin);
    }
  };
  add_bytes(std::min(where.end, (where.begin + kWordBytes - 1) & -kWordBytes));
  for (; where.size() >= kWordBytes; where.begin += kWordBytes, data += kWordBytes) {
    Word word = 0;
    std::memcpy(&word, data, kWordBytes);
    digest += word * weight_of(where.begin);
  }
  add_bytes(where.end);
  return digest;
}

}  // namespace

std::uint64_t digest_of(ByteRange where, const std::byte* data) {
  if (where.size() < kSummedBytes) return digest_words(where, data);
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
    if (piece * size % kSummedBytes == 0 && (address_of(target.base) | target.row_stride) % kWordBytes == 0) {
      digest += weighted_sum({origin.base, piece * size, weight_of(address_of(target.base)), block.rows,
                              origin.row_stride, static_cast<Word>(target.row_stride / kWordBytes)});
      return;
    }
    for (std::int64_t row = 0; row < block.rows; ++row) {
      for (std::int64_t index = 0; index < block.length; index += piece) {
        const Address first = address_of(target.row(row) + index * target.stride);
        digest += digest_of({first, first + piece * size}, origin.row(row) + index * origin.stride);
      }
    }
  });
  return digest;
}

}  // namespace tilehost::check
