// The digest is the sum of the aligned 64-bit words, each times a weight that rises by one from word to word.
#include "tilehost/check/race/digest.hpp"

#include <cstring>

#include "tilehost/engine/walk.hpp"

namespace tilehost::check {
namespace {

using Word = std::uint64_t;
using Words = Word __attribute__((vector_size(16)));

constexpr std::int64_t kWordBytes = sizeof(Word);
constexpr int kVectors = 4;
constexpr std::int64_t kStrideBytes = kVectors * sizeof(Words);

Word weight_of(Address address) { return 0x9E3779B97F4A7C15 + static_cast<Word>(address) / kWordBytes; }

Word digest_words(ByteRange where, const std::byte* data) {
  Word digest = 0;
  for (Address at = where.begin; at < where.end;) {
    const std::int64_t skipped = at % kWordBytes;
    const std::int64_t bytes = std::min(kWordBytes - skipped, where.end - at);
    Word word = 0;
    if (bytes == kWordBytes) {
      std::memcpy(&word, data, kWordBytes);
    } else {
      for (int byte = 0; byte < bytes; ++byte) word |= std::to_integer<Word>(data[byte]) << 8 * (skipped + byte);
    }
    digest += word * weight_of(at);
    at += bytes;
    data += bytes;
  }
  return digest;
}

// Summing the running sums weighs the words without a multiplication each, as in Fletcher's checksum.
Word digest_strides(Address first, std::int64_t strides, const std::byte* data) {
  Words sums[kVectors] = {};
  Words sums_of_sums[kVectors] = {};
  for (const std::byte* end = data + strides * kStrideBytes; data != end; data += kStrideBytes) {
#pragma GCC unroll 4
    for (int vector = 0; vector < kVectors; ++vector) {
      Words words;
      std::memcpy(&words, data + vector * sizeof words, sizeof words);
      sums[vector] += words;
      sums_of_sums[vector] += sums[vector];
    }
  }
  const Word weight = weight_of(first + strides * kStrideBytes);
  Word digest = 0;
#pragma GCC unroll 8
  for (int word = 0; word < 2 * kVectors; ++word) {
    digest += (weight + word) * sums[word / 2][word % 2] - 2 * kVectors * sums_of_sums[word / 2][word % 2];
  }
  return digest;
}

}  // namespace

std::uint64_t digest_of(ByteRange where, const std::byte* data) {
  if (where.size() < 2 * kStrideBytes) return digest_words(where, data);
  const std::int64_t head = -where.begin & (kWordBytes - 1);
  const std::int64_t strides = (where.size() - head) / kStrideBytes;
  const std::int64_t tail = head + strides * kStrideBytes;
  return digest_words({where.begin, where.begin + head}, data) +
         digest_strides(where.begin + head, strides, data + head) +
         digest_words({where.begin + tail, where.end}, data + tail);
}

std::uint64_t digest_of(const Pattern& pattern) {
  Word digest = 0;
  for (std::int64_t index = 0; index < pattern.count; ++index) {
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
