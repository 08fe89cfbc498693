// Times an instruction on a small and a large tile, against a copy of the same bytes. A family's file has rows like:
//
//   const sweep::Row kAdd("TADD f32", pto::detail::kArch, [](auto size, sweep::Timer& timer) {
//     auto dst = sweep::vec<float>(size, 0), a = sweep::vec<float>(size, 1), b = sweep::vec<float>(size, 2);
//     timer.run(sweep::bytes(dst, a, b), [&] { pto::TADD(dst, a, b); });
//   });
//
// The body runs on one core that has every buffer, unchecked. Those buffers start with numbers that are ordinary
// in every type, and differ, so that no search ends at its first element.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "tilehost/dialects/pto/core/instructions.hpp"

namespace benchmark {
class State;
}

namespace sweep {

template <int Rows, int Cols>
struct Size {
  static constexpr int kRows = Rows;
  static constexpr int kCols = Cols;
};
using Small = Size<16, 32>;
using Large = Size<64, 128>;

// How many copies a large tile may cost.
inline constexpr double kPlain = 4;
inline constexpr double kTranscendental = 10;
inline constexpr double kNoLimit = 0;

class Timer {
 public:
  explicit Timer(benchmark::State& state) : state_(state) {}

  // `bytes` counts what one call reads and writes.
  template <typename Instruction>
  void run(std::int64_t bytes, const Instruction& instruction) {
    measure(bytes, [&](std::int64_t calls) {
      for (; calls > 0; --calls) instruction();
    });
  }

  // Global memory that lasts for the row, filled like the buffers.
  template <typename T>
  T* global(std::int64_t count) {
    return static_cast<T*>(allocate(count * sizeof(T)));
  }

 private:
  void measure(std::int64_t bytes, const std::function<void(std::int64_t)>& repeat);
  static void* allocate(std::size_t bytes);

  benchmark::State& state_;
};

class Row {
 public:
  template <typename Body>
  Row(const std::string& name, tilehost::device::Arch arch, Body body, double limit = kPlain) {
    add(name + "/small", arch, kNoLimit, [body](Timer& timer) { body(Small(), timer); });
    add(name + "/large", arch, limit, [body](Timer& timer) { body(Large(), timer); });
  }

 private:
  static void add(const std::string& name, tilehost::device::Arch arch, double limit,
                  const std::function<void(Timer&)>& body);
};

// Five slots of 32 KiB fit every unified buffer.
template <typename Tile>
Tile in_slot(int slot) {
  Tile tile;
  pto::TASSIGN(tile, slot * 32768);
  return tile;
}

template <typename T, int Rows, int Cols>
auto vec(Size<Rows, Cols> /*size*/, int slot) {
  return in_slot<pto::Tile<pto::TileType::Vec, T, Rows, Cols>>(slot);
}

// Of the valid regions.
template <typename... Tiles>
std::int64_t bytes(const Tiles&... tiles) {
  return ((std::int64_t{tiles.GetValidRow()} * tiles.GetValidCol() * sizeof(typename Tiles::DType)) + ...);
}

}  // namespace sweep
