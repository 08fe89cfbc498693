// Runs one instruction on tiles full of awkward values, and checks every element of its destinations.
#pragma once

#include <functional>
#include <pto/pto-inst.hpp>

#include "engine/map/definition.hpp"
#include "pto/support.hpp"

namespace tilehost::testing {
namespace {  // Each chip's test file has its own.

using namespace ::pto;
using definition::Bits;
using engine::MapOp;
using engine::Reduction;
using numeric::DType;
using pto::kIsA5;
namespace types = pto::types;

// Every tile has a slot of its own, and all but B are kPitch wide.
enum Slot { kDst, kA, kB, kC, kD, kSecondDst, kTmp, kSlots };
inline constexpr int kSlotBytes = 8192;
inline constexpr int kTileRows = 8;
inline constexpr int kPitch = 96;
inline constexpr int kPitchOfB = 128;
inline constexpr int kRows = 7;
inline constexpr int kCols = 77;
inline constexpr int kScalar = 3;

template <typename T>
struct Tiles {
  using Plain = VecTile<T, kTileRows, kPitch>;

  template <typename Tile = Plain>
  static Tile at(Slot slot, int rows = kRows, int cols = kCols) {
    return placed<Tile>(slot * kSlotBytes, rows, cols);
  }
  using Column = Tile<TileType::Vec, T, 32, 1, BLayout::ColMajor, DYNAMIC, DYNAMIC>;

  Plain dst = at(kDst);
  Plain a = at(kA);
  VecTile<T, kTileRows, kPitchOfB> b = at<VecTile<T, kTileRows, kPitchOfB>>(kB);
  Plain c = at(kC);
  Plain d = at(kD);
  Plain tmp = at(kTmp);
  Column c_column = at<Column>(kC, kRows, 1);
  Plain c_blocks = at(kC, kRows, 32 / sizeof(T));
  Plain c_row = at(kC, 1, kCols);
  VecTile<std::uint8_t, kTileRows, kPitch> bytes = at<VecTile<std::uint8_t, kTileRows, kPitch>>(kTmp);
  T scalar = static_cast<T>(kScalar);
};

// The slots' bytes, read as elements of any type.
struct Memory {
  DType type;
  std::vector<std::uint8_t> bytes;

  Bits element(Slot slot, int index, DType as) const {
    Bits bits = 0;
    std::memcpy(&bits, &bytes[slot * kSlotBytes + index * numeric::size_of(as)], numeric::size_of(as));
    return bits;
  }
  Bits at(Slot slot, int row, int col, DType as) const {
    return element(slot, row * (slot == kB ? kPitchOfB : kPitch) + col, as);
  }
  Bits at(Slot slot, int row, int col) const { return at(slot, row, col, type); }

  // The valid elements of A along `axis`, at one index of the other.
  std::vector<Bits> line(int axis, int index) const {
    std::vector<Bits> values(axis == 0 ? kRows : kCols);
    for (int k = 0; k < static_cast<int>(values.size()); ++k)
      values[k] = axis == 0 ? at(kA, k, index) : at(kA, index, k);
    return values;
  }
};

struct Outcome {
  Memory before;
  Memory after;

  // Inside rows x cols, `right(row, col, result)` holds; the rest of the tile is untouched.
  void expect(Slot slot, DType as, int rows, int cols, const std::function<bool(int, int, Bits)>& right) const {
    for (int row = 0; row < kTileRows; ++row) {
      for (int col = 0; col < kPitch; ++col) {
        const Bits result = after.at(slot, row, col, as);
        ASSERT_TRUE(row < rows && col < cols ? right(row, col, result) : result == before.at(slot, row, col, as))
            << numeric::name_of(before.type) << " at " << row << ", " << col << ": 0x" << std::hex << result;
      }
    }
  }
  void expect_equal(Slot slot, DType as, int rows, int cols, const std::function<Bits(int, int)>& value) const {
    expect(slot, as, rows, cols, [&](int row, int col, Bits result) { return result == value(row, col); });
  }
};

inline Outcome run_on_samples(DType type, unsigned odd_one_in, void (*instruction)()) {
  const std::size_t size = numeric::size_of(type);
  Outcome outcome = {{type, std::vector<std::uint8_t>(kSlots * kSlotBytes)}, {type, {}}};
  for (int slot = kDst; slot < kSecondDst; ++slot) {
    const std::vector<Bits> values = definition::sample(type, kTileRows * kPitchOfB, slot, odd_one_in);
    for (std::size_t at = 0; at < values.size(); ++at) {
      std::memcpy(&outcome.before.bytes[slot * kSlotBytes + at * size], &values[at], size);
    }
  }
  outcome.after = outcome.before;
  run_pto([&] {
    const auto all = placed<VecTile<std::uint64_t, kSlots, kSlotBytes / 8>>(0, kSlots, kSlotBytes / 8);
    exchange_tile(all.ref(), outcome.before.bytes.data(), device::Use::kWrite);
    instruction();
    exchange_tile(all.ref(), outcome.after.bytes.data(), device::Use::kRead);
  });
  return outcome;
}

using Check = std::function<void(const Outcome&)>;

template <types::Set kSet, typename T, typename Instruction>
void check_if_in(const Check& check, unsigned odd_one_in) {
  if constexpr ((kSet & types::of(pto::dtype_of<T>())) != 0) {
    check(run_on_samples(pto::dtype_of<T>(), odd_one_in, [] {
      Tiles<T> tiles;
      Instruction()(tiles);
    }));
  }
}

// Calls `instruction(Tiles<T>&)` for each T that this chip has it for.
template <types::Set kOnA2A3, types::Set kOnA5, typename Instruction>
void for_types(Instruction /*instruction*/, const Check& check, unsigned odd_one_in = 2) {
  [&]<typename... T>(T...) {
    (check_if_in<types::for_this_chip(kOnA2A3, kOnA5), T, Instruction>(check, odd_one_in), ...);
  }(float(), half(), bfloat16_t(), std::int8_t(), std::uint8_t(), std::int16_t(), std::uint16_t(), std::int32_t(),
    std::uint32_t(), std::int64_t(), std::uint64_t());
}

}  // namespace
}  // namespace tilehost::testing
