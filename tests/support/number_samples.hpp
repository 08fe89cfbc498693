// Inputs for conversion tests, as bit patterns.
#pragma once

#include <cstdint>
#include <cstring>
#include <random>
#include <vector>

#include "tilehost/numeric/formats.hpp"

namespace tilehost::testing {

using numeric::DType;

inline std::vector<DType> all_dtypes() {
  std::vector<DType> types;
  for (int type = 0; type <= static_cast<int>(DType::kU64); ++type) types.push_back(static_cast<DType>(type));
  return types;
}

inline constexpr numeric::Rounding kAllRoundings[] = {numeric::Rounding::kNearestEven, numeric::Rounding::kHalfAway,
                                                      numeric::Rounding::kTowardZero,  numeric::Rounding::kUp,
                                                      numeric::Rounding::kDown,        numeric::Rounding::kOdd,
                                                      numeric::Rounding::kStochastic};
inline constexpr numeric::Overflow kAllOverflows[] = {numeric::Overflow::kNatural, numeric::Overflow::kSaturate,
                                                      numeric::Overflow::kWrap};

constexpr int value_bits(DType type) { return is_packed_pair(type) ? 4 : 8 * size_of(type); }
constexpr std::uint64_t value_mask(DType type) { return ~std::uint64_t{0} >> (64 - value_bits(type)); }

constexpr std::int64_t as_signed(DType type, std::uint64_t bits) {
  const int unused = 64 - value_bits(type);
  return is_unsigned(type) ? static_cast<std::int64_t>(bits) : static_cast<std::int64_t>(bits << unused) >> unused;
}

// Every pattern of a type of up to 16 bits. For wider ones: each power of two with the ties of every narrower
// format, the neighbours of those, and seeded random patterns.
inline std::vector<std::uint64_t> samples_of(DType type) {
  std::vector<std::uint64_t> samples;
  if (value_bits(type) <= 16) {
    for (std::uint64_t bits = 0; bits <= value_mask(type); ++bits) samples.push_back(bits);
    return samples;
  }
  const auto add_around = [&](std::uint64_t middle) {
    for (const std::uint64_t bits : {middle - 1, middle, middle + 1}) {
      samples.push_back(bits & value_mask(type));
      samples.push_back((type == DType::kF32 ? bits ^ 0x80000000 : 0 - bits) & value_mask(type));
    }
  };
  const auto add_ties = [&](std::uint64_t power, int fraction_bits) {
    for (int place = 0; place < fraction_bits; ++place) {
      const std::uint64_t half = std::uint64_t{1} << place;
      add_around(power + half);
      add_around(power + 3 * half);
      add_around(power + (std::uint64_t{1} << fraction_bits) - half);
    }
    add_around(power);
  };
  if (type == DType::kF32) {
    for (std::uint64_t field = 0; field < 256; ++field) {
      const bool near_an_edge = field < 3 || (field > 98 && field < 162) || (field > 188 && field < 193) || field > 252;
      near_an_edge ? add_ties(field << 23, 23) : add_around(field << 23);
    }
  } else {
    for (int top = 0; top < value_bits(type); ++top) add_ties(std::uint64_t{1} << top, top);
  }
  std::mt19937_64 generator(static_cast<int>(type));
  for (int count = 0; count < 8192; ++count) {
    const std::uint64_t bits = generator() & value_mask(type);
    samples.push_back(type == DType::kF32 ? bits : bits >> count % value_bits(type));
  }
  return samples;
}

// The scalar definition: `bits` of type `from`, rounded once.
inline numeric::Exact exact_of(DType from, std::uint64_t bits) {
  if (!is_integer(from)) return numeric::exact(numeric::decode(from, static_cast<std::uint32_t>(bits)));
  return from == DType::kU64 ? numeric::exact(bits) : numeric::exact(as_signed(from, bits));
}

inline std::uint64_t rounded_to(DType to, const numeric::Exact& value, numeric::RoundingRule rule) {
  using numeric::round_to_integer;
  switch (to) {
    case DType::kI4x2: {
      const auto byte = round_to_integer<std::int8_t>(value, rule);
      return (rule.overflow == numeric::Overflow::kWrap ? byte : byte < -8 ? -8 : byte > 7 ? 7 : byte) & 0xf;
    }
    case DType::kI8:
      return round_to_integer<std::int8_t>(value, rule) & 0xff;
    case DType::kU8:
      return round_to_integer<std::uint8_t>(value, rule);
    case DType::kI16:
      return round_to_integer<std::int16_t>(value, rule) & 0xffff;
    case DType::kU16:
      return round_to_integer<std::uint16_t>(value, rule);
    case DType::kI32:
      return static_cast<std::uint32_t>(round_to_integer<std::int32_t>(value, rule));
    case DType::kU32:
      return round_to_integer<std::uint32_t>(value, rule);
    case DType::kI64:
      return round_to_integer<std::int64_t>(value, rule);
    case DType::kU64:
      return round_to_integer<std::uint64_t>(value, rule);
    default:
      return numeric::encode(to, value, rule);
  }
}

// Patterns side by side in memory, and back.
inline std::vector<std::uint8_t> pack_values(DType type, const std::vector<std::uint64_t>& values) {
  std::vector<std::uint8_t> bytes((values.size() * value_bits(type) + 7) / 8);
  for (std::size_t at = 0; at < values.size(); ++at) {
    if (is_packed_pair(type)) {
      bytes[at / 2] |= values[at] << (at % 2 * 4);
    } else {
      std::memcpy(&bytes[at * size_of(type)], &values[at], size_of(type));
    }
  }
  return bytes;
}

inline std::uint64_t value_at(DType type, const void* first, std::size_t at) {
  const auto* bytes = static_cast<const std::uint8_t*>(first);
  if (is_packed_pair(type)) return bytes[at / 2] >> (at % 2 * 4) & 0xf;
  std::uint64_t value = 0;
  std::memcpy(&value, bytes + at * size_of(type), size_of(type));
  return value;
}

}  // namespace tilehost::testing
