// Gathers strips of raw words from A or B, and expands them where the micro-kernel wants a wider format.
#include <algorithm>
#include <array>

#include "tilehost/engine/matmul/kernels.hpp"
#include "tilehost/numeric/formats.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tilehost/engine/matmul/packers.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "tilehost/engine/matmul/dots-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilehost::engine::gemm::HWY_NAMESPACE {
namespace {

constexpr Words kWords;
constexpr int kLanes = static_cast<int>(hn::MaxLanes(kWords));

// A vector of pieces of kPieceBytes that lie `stride` apart.
template <std::size_t kPieceBytes, class D>
HWY_INLINE hn::Vec<D> load_pieces(D d, const std::byte* from, std::int64_t stride) {
  if constexpr (lanes::kVectorBytes<D> == kPieceBytes) {
    return lanes::load(d, from);
  } else {
    constexpr std::int64_t kHalf = lanes::kVectorBytes<D> / kPieceBytes / 2;
    const hn::Half<D> half;
    return hn::Combine(d, load_pieces<kPieceBytes>(half, from + kHalf * stride, stride),
                       load_pieces<kPieceBytes>(half, from, stride));
  }
}

// Loads pieces of four adjacent lines, and transposes the 4 by 4 words in each 128-bit block.
template <std::size_t kPieceBytes>
HWY_INLINE void load_transposed(Word (&to)[4], const std::byte* from, std::int64_t line_stride) {
  const hn::Repartition<std::uint64_t, Words> pairs;
  Word lines[4];
#pragma GCC unroll 4
  for (int at = 0; at < 4; ++at) lines[at] = load_pieces<kPieceBytes>(kWords, from + at * line_stride, 4 * line_stride);
  const auto low01 = hn::BitCast(pairs, hn::InterleaveLower(kWords, lines[0], lines[1]));
  const auto low23 = hn::BitCast(pairs, hn::InterleaveLower(kWords, lines[2], lines[3]));
  const auto high01 = hn::BitCast(pairs, hn::InterleaveUpper(kWords, lines[0], lines[1]));
  const auto high23 = hn::BitCast(pairs, hn::InterleaveUpper(kWords, lines[2], lines[3]));
  to[0] = hn::BitCast(kWords, hn::InterleaveLower(pairs, low01, low23));
  to[1] = hn::BitCast(kWords, hn::InterleaveUpper(pairs, low01, low23));
  to[2] = hn::BitCast(kWords, hn::InterleaveLower(pairs, high01, high23));
  to[3] = hn::BitCast(kWords, hn::InterleaveUpper(pairs, high01, high23));
}

// What a gatherer does with a vector of raw words.
struct KeepWords {
  static constexpr int kGrowth = 1;

  static HWY_INLINE void put(Word raw, Word flips, Step* to, int line) {
    hn::Store(hn::Xor(raw, flips), kWords, to->words + line);
  }
};

// The commonest expansion is worth hiding under the gatherer's loads.
struct WidenF16 {
  static constexpr int kGrowth = 2;

  static HWY_INLINE void put(Word raw, Word /*flips*/, Step* to, int line) {
    const hn::Repartition<std::uint16_t, Words> halves;
    const hn::Half<decltype(halves)> half;
#if TILEHOST_X86_DOTS && !TILEHOST_AVX512
    const hn::Repartition<std::uint8_t, Words> bytes;
    alignas(16) static constexpr std::uint8_t kEvensFirst[] = {0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15};
    const auto in_blocks = hn::TableLookupBytes(hn::BitCast(bytes, raw), hn::LoadDup128(bytes, kEvensFirst));
    const hn::Vec<decltype(halves)> sorted = {_mm256_permute4x64_epi64(in_blocks.raw, _MM_SHUFFLE(3, 1, 2, 0))};
    const auto even = hn::LowerHalf(half, sorted);
    const auto odd = hn::UpperHalf(half, sorted);
#else
    const auto pairs = hn::BitCast(halves, raw);
    const auto even = hn::LowerHalf(half, hn::ConcatEven(halves, pairs, pairs));
    const auto odd = hn::LowerHalf(half, hn::ConcatOdd(halves, pairs, pairs));
#endif
    lanes::store(lanes::widen_f16(Floats(), even), Floats(), to[0].words + line);
    lanes::store(lanes::widen_f16(Floats(), odd), Floats(), to[1].words + line);
  }
};

// So is that of bytes, for processors that multiply only pairs of 16 bits.
template <typename Byte>
struct WidenBytes {
  static constexpr int kGrowth = 2;

  static HWY_INLINE void put(Word raw, Word /*flips*/, Step* to, int line) {
    const hn::Repartition<std::uint8_t, Words> bytes;
    const hn::Repartition<std::conditional_t<std::is_signed_v<Byte>, std::int16_t, std::uint16_t>, Words> pairs;
    alignas(16) static constexpr std::uint8_t kTwice[kGrowth][16] = {
        {0, 0, 1, 1, 4, 4, 5, 5, 8, 8, 9, 9, 12, 12, 13, 13}, {2, 2, 3, 3, 6, 6, 7, 7, 10, 10, 11, 11, 14, 14, 15, 15}};
#pragma GCC unroll 2
    for (int step = 0; step < kGrowth; ++step) {
      const auto twice = hn::TableLookupBytes(hn::BitCast(bytes, raw), hn::LoadDup128(bytes, kTwice[step]));
      lanes::store(hn::ShiftRight<8>(hn::BitCast(pairs, twice)), pairs, to[step].words + line);
    }
  }
};

template <typename Sink>
void transpose(Step* to, const std::byte* from, std::int64_t line_stride, std::int64_t chunk_stride, int chunks,
               std::uint32_t flip) {
  const Word flips = hn::Set(kWords, flip);
  for (int chunk = 0; chunk < chunks; ++chunk, to += kChunkSteps * Sink::kGrowth, from += chunk_stride) {
#if TILEHOST_X86_DOTS && TILEHOST_AVX512
    // Half as many loads, for one more round of shuffles.
    Word first[4];
    Word second[4];
    load_transposed<kChunkBytes>(first, from, line_stride);
    load_transposed<kChunkBytes>(second, from + 8 * line_stride, line_stride);
#pragma GCC unroll 4
    for (int at = 0; at < 4; ++at) {
      const Word early{_mm512_maskz_shuffle_i32x4(0xffff, first[at].raw, second[at].raw, 0x88)};
      const Word late{_mm512_maskz_shuffle_i32x4(0xffff, first[at].raw, second[at].raw, 0xdd)};
      Sink::put(early, flips, to + at * Sink::kGrowth, 0);
      Sink::put(late, flips, to + (at + 4) * Sink::kGrowth, 0);
    }
#else
    for (int line = 0; line < kStripLines; line += kLanes) {
      for (int step = 0; step < kChunkSteps; step += 4) {
        Word words[4];
        load_transposed<16>(words, from + line * line_stride + step * 4, line_stride);
#pragma GCC unroll 4
        for (int at = 0; at < 4; ++at) Sink::put(words[at], flips, to + (step + at) * Sink::kGrowth, line);
      }
    }
#endif
  }
}

template <typename Element, typename Sink>
HWY_INLINE void interleave(Step* to, const std::byte* from, std::int64_t k_stride, int steps, std::uint32_t flip) {
  constexpr int kPerWord = 4 / sizeof(Element);
  for (int step = 0; step < steps; ++step, from += kPerWord * k_stride) {
#pragma GCC unroll 2
    for (int line = 0; line < kStripLines; line += kLanes) {
      if constexpr (std::is_same_v<Sink, WidenF16>) {
        // Each row becomes a step, so there is nothing to interleave.
#pragma GCC unroll 2
        for (int at = 0; at < kPerWord; ++at) {
          const auto row = lanes::load_f32<numeric::Half>(Floats(), from + at * k_stride + line * sizeof(Element));
          lanes::store(row, Floats(), to[step * kPerWord + at].words + line);
        }
        continue;
      }
      Word word = hn::Zero(kWords);
#pragma GCC unroll 4
      for (int at = 0; at < kPerWord; ++at) {
        const Word part = lanes::load_widened<Element>(kWords, from + at * k_stride + line * sizeof(Element));
        word = hn::Or(word, hn::ShiftLeftSame(part, at * 32 / kPerWord));
      }
      Sink::put(word, hn::Set(kWords, flip), to + step * Sink::kGrowth, line);
    }
  }
}

// One step of the strips that share a cache line in each row, where a vector is as long as that line.
template <typename Element, typename Sink>
HWY_INLINE void interleave_lines(Step* to, int strip_steps, const std::byte* from, std::int64_t k_stride, Word flips) {
  const hn::Repartition<std::uint16_t, Words> halves;
  const hn::Repartition<std::uint8_t, Words> bytes;
  // Interleaving works within 128-bit blocks, so each block first takes its share of every strip.
  static constexpr std::uint32_t kOrder[2][kStripLines] = {{0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15},
                                                           {0, 1, 8, 9, 2, 3, 10, 11, 4, 5, 12, 13, 6, 7, 14, 15}};
  const auto order = hn::SetTableIndices(kWords, kOrder[sizeof(Element) - 1]);
  const auto row = [&](auto d, int at) HWY_ATTR {
    return hn::BitCast(d, hn::TableLookupLanes(lanes::load(kWords, from + at * k_stride), order));
  };
  const auto put_two = [&](int strip, auto first, auto second) HWY_ATTR {
    const auto a = hn::BitCast(halves, first);
    const auto b = hn::BitCast(halves, second);
    Sink::put(hn::BitCast(kWords, hn::InterleaveLower(halves, a, b)), flips, to + strip * strip_steps, 0);
    Sink::put(hn::BitCast(kWords, hn::InterleaveUpper(halves, a, b)), flips, to + (strip + 1) * strip_steps, 0);
  };
  if constexpr (sizeof(Element) == 2) {
    put_two(0, row(halves, 0), row(halves, 1));
  } else {
    const hn::Vec<decltype(bytes)> rows[] = {row(bytes, 0), row(bytes, 1), row(bytes, 2), row(bytes, 3)};
    put_two(0, hn::InterleaveLower(bytes, rows[0], rows[1]), hn::InterleaveLower(bytes, rows[2], rows[3]));
    put_two(2, hn::InterleaveUpper(bytes, rows[0], rows[1]), hn::InterleaveUpper(bytes, rows[2], rows[3]));
  }
}

template <typename Element, typename Sink>
void interleave_strips(Step* to, int strip_steps, int strips, const std::byte* from, std::int64_t k_stride, int steps,
                       std::uint32_t flip, std::int64_t ahead) {
  constexpr int kPerWord = 4 / sizeof(Element);
  constexpr int kStripBytes = kStripLines * sizeof(Element);
  for (int step = 0; step < steps; ++step, from += kPerWord * k_stride, to += Sink::kGrowth) {
    for (int strip = 0; strip < strips; strip += kPerWord) {
      const std::byte* line = from + strip * kStripBytes;
#pragma GCC unroll 4
      for (int row = 0; row < kPerWord; ++row) __builtin_prefetch(line + ahead + row * k_stride);
      if constexpr (kLanes == kStripLines && kPerWord > 1) {
        if (strip + kPerWord <= strips) {
          interleave_lines<Element, Sink>(to + strip * strip_steps, strip_steps, line, k_stride, hn::Set(kWords, flip));
          continue;
        }
      }
      for (int at = 0; at < kPerWord && strip + at < strips; ++at) {
        interleave<Element, Sink>(to + (strip + at) * strip_steps, line + at * kStripBytes, k_stride, 1, flip);
      }
    }
  }
}

template <typename Element, typename Sink = KeepWords>
Packer packer_of(Expand expand) {
  return {transpose<Sink>, interleave<Element, Sink>, interleave_strips<Element, Sink>, Sink::kGrowth, expand};
}

constexpr std::array<std::uint32_t, 256> kHiF8Bits = [] {
  std::array<std::uint32_t, 256> bits = {};
  for (std::uint32_t code = 0; code < 256; ++code) bits[code] = numeric::bits_of(numeric::hif8::decode(code));
  return bits;
}();

constexpr int bits_of_value(DType type) { return numeric::is_packed_pair(type) ? 4 : 8 * numeric::size_of(type); }

// Value `index` of each raw word, as the bits of an i32 or an f32.
template <DType kType>
HWY_INLINE Word decode(Word raw, int index) {
  constexpr int kBits = bits_of_value(kType);
  const Word top = hn::ShiftLeftSame(raw, 32 - kBits * (index + 1));
  const auto code = hn::BitCast(Integers(), hn::ShiftRight<32 - kBits>(top));
  if constexpr (numeric::is_integer(kType)) {
    return hn::BitCast(kWords, hn::ShiftRight<32 - kBits>(hn::BitCast(Integers(), top)));
  } else if constexpr (kType == DType::kHiF8) {
    return hn::GatherIndex(kWords, kHiF8Bits.data(), code);
  } else {
    return hn::BitCast(kWords, lanes::decode_lanes<kType>(Floats(), code));
  }
}

// Word `index` of those that a raw word becomes.
template <DType kType, Format kFormat>
HWY_INLINE Word expanded_word(Word raw, int index, hn::Vec<Floats> scale) {
  if constexpr (numeric::is_integer(kType)) {
    constexpr int kCount = values_per_step(kFormat);
    Word word = hn::Zero(kWords);
#pragma GCC unroll 4
    for (int at = 0; at < kCount; ++at) {
      const Word field = hn::And(decode<kType>(raw, index * kCount + at), hn::Set(kWords, ~0U >> (32 - 32 / kCount)));
      word = hn::Or(word, hn::ShiftLeftSame(field, at * 32 / kCount));
    }
    return word;
  } else {
    // Scaling by a power of two keeps the value within a bf16, unless it becomes subnormal and is flushed anyway.
    const auto scaled = [&](int at) HWY_ATTR {
      if constexpr (kType == DType::kBF16) return decode<kType>(raw, at);
      return hn::BitCast(kWords, hn::Mul(hn::BitCast(Floats(), decode<kType>(raw, at)), scale));
    };
    if constexpr (kFormat == Format::kFlushedF32) return scaled(index ^ 1);
    return hn::Or(hn::ShiftRight<16>(scaled(2 * index)), hn::And(scaled(2 * index + 1), hn::Set(kWords, 0xffff0000)));
  }
}

template <DType kType, Format kFormat>
void expand(Step* to, const Step* raw, int raw_steps, const Expansion& how) {
  constexpr int kValues = 32 / bits_of_value(kType);
  constexpr int kGrowth = kValues / values_per_step(kFormat);
  for (int step = 0; step < raw_steps; ++step, to += kGrowth) {
    for (int line = 0; line < kStripLines; line += kLanes) {
      const Word word = hn::Load(kWords, raw[step].words + line);
      const auto scale = how.scales == nullptr
                             ? hn::Set(Floats(), 1)
                             : lanes::load(Floats(), how.scales[step * kValues / kScaleBlock].words + line);
#pragma GCC unroll 4
      for (int at = 0; at < kGrowth; ++at) {
        const Word expanded = expanded_word<kType, kFormat>(word, at, scale);
        hn::Store(hn::Xor(expanded, hn::Set(kWords, how.flip)), kWords, to[at].words + line);
      }
    }
  }
}

void shorten_f32(Step* to, const Step* raw, int raw_steps, const Expansion& how) {
  const int dropped = InputRounding().fraction_bits - how.rounding.fraction_bits;
  const Word one = hn::Set(kWords, 1);
  const Word away = hn::Set(kWords, how.rounding.ties_away ? 1 : 0);
  for (int step = 0; step < raw_steps; ++step) {
    for (int line = 0; line < kStripLines; line += kLanes) {
      const Word bits = hn::Load(kWords, raw[step].words + line);
      const Word tie = hn::Or(hn::And(hn::ShiftRightSame(bits, dropped), one), away);
      const Word raised = hn::Add(hn::Add(bits, tie), hn::Set(kWords, (1U << (dropped - 1)) - 1));
      const auto is_nan = hn::RebindMask(kWords, hn::IsNaN(hn::BitCast(Floats(), bits)));
      hn::Store(hn::IfThenElse(is_nan, bits, hn::And(raised, hn::Set(kWords, ~0U << dropped))), kWords,
                to[step].words + line);
    }
  }
}

template <DType kType>
Expand narrow_expander(Format format) {
  return format == Format::kBF16Pairs ? expand<kType, Format::kBF16Pairs> : expand<kType, Format::kFlushedF32>;
}

Expand expander(DType type, Format format, bool rounds) {
  switch (type) {
    case DType::kI4x2:
      return format == Format::kI16Pairs ? expand<DType::kI4x2, Format::kI16Pairs>
                                         : expand<DType::kI4x2, Format::kSignedByUnsigned>;
    case DType::kBF16:
      return format == Format::kBF16Pairs ? nullptr : expand<DType::kBF16, Format::kFlushedF32>;
    case DType::kF8E4M3:
      return narrow_expander<DType::kF8E4M3>(format);
    case DType::kF8E5M2:
      return narrow_expander<DType::kF8E5M2>(format);
    case DType::kHiF8:
      return narrow_expander<DType::kHiF8>(format);
    case DType::kF4E2M1x2:
      return narrow_expander<DType::kF4E2M1x2>(format);
    case DType::kF4E1M2x2:
      return narrow_expander<DType::kF4E1M2x2>(format);
    case DType::kF32:
      return rounds ? shorten_f32 : nullptr;
    default:
      return nullptr;
  }
}

}  // namespace

Packer find_packer(DType type, Format format, bool rounds) {
  if (type == DType::kF16) return packer_of<std::uint16_t, WidenF16>(nullptr);
  if (format == Format::kI16Pairs && type == DType::kI8)
    return packer_of<std::uint8_t, WidenBytes<std::int8_t>>(nullptr);
  if (format == Format::kI16Pairs && type == DType::kU8)
    return packer_of<std::uint8_t, WidenBytes<std::uint8_t>>(nullptr);
  const Expand expand = expander(type, format, rounds);
  if (type == DType::kF32) return packer_of<std::uint32_t>(expand);
  return type == DType::kBF16 ? packer_of<std::uint16_t>(expand) : packer_of<std::uint8_t>(expand);
}

}  // namespace tilehost::engine::gemm::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tilehost::engine::gemm {

HWY_EXPORT(find_packer);

Packer packer(DType type, Format format, bool rounds) {
  return HWY_DYNAMIC_DISPATCH(find_packer)(type, format, rounds);
}

}  // namespace tilehost::engine::gemm
#endif
