#include "tilehost/engine/generate.hpp"

#include <algorithm>
#include <cstring>
#include <vector>

#include "tilehost/engine/convert.hpp"
#include "tilehost/engine/move.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tilehost/engine/generate/generate.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
// The loops here are plain enough for the compiler to vectorize for each target.
namespace tilehost::engine::HWY_NAMESPACE {

template <typename T>
void count_from(void* out, std::int32_t count, T first, int step) {
  for (std::int32_t k = 0; k < count; ++k) static_cast<T*>(out)[k] = first + static_cast<T>(k * step);
}

void count_integers(const View& out, std::uint32_t first, int step) {
  const auto count = static_cast<std::int32_t>(out.count());
  out.element_size() == 2 ? count_from<std::uint16_t>(out.base, count, first, step)
                          : count_from(out.base, count, first, step);
}

void philox_row(std::byte* out, std::int64_t count, const Philox& state, std::uint64_t skipped) {
  constexpr std::int64_t kLanes = 32;
  const std::uint64_t low = state.counter[0] | std::uint64_t{state.counter[1]} << 32;
  const std::uint64_t high = state.counter[2] | std::uint64_t{state.counter[3]} << 32;
  for (std::int64_t done = 0; done < count; done += 4 * kLanes, skipped += kLanes) {
    std::uint32_t words[4][kLanes];
    for (std::int64_t lane = 0; lane < kLanes; ++lane) {
      const std::uint64_t sum = low + skipped + lane;
      const std::uint64_t carried = high + (sum < low);
      words[0][lane] = sum;
      words[1][lane] = sum >> 32;
      words[2][lane] = carried;
      words[3][lane] = carried >> 32;
    }
    auto key = state.key;
    for (int round = 0; round < state.rounds; ++round, key[0] += 0x9E3779B9, key[1] += 0xBB67AE85) {
      for (std::int64_t lane = 0; lane < kLanes; ++lane) {
        const std::uint64_t left = std::uint64_t{0xD2511F53} * words[0][lane];
        const std::uint64_t right = std::uint64_t{0xCD9E8D57} * words[2][lane];
        words[0][lane] = static_cast<std::uint32_t>(right >> 32) ^ words[1][lane] ^ key[0];
        words[1][lane] = right;
        words[2][lane] = static_cast<std::uint32_t>(left >> 32) ^ words[3][lane] ^ key[1];
        words[3][lane] = left;
      }
    }
    std::uint32_t ordered[kLanes][4];
    for (std::int64_t lane = 0; lane < kLanes; ++lane) {
      for (int word = 0; word < 4; ++word) ordered[lane][word] = words[word][lane];
    }
    std::memcpy(out + 4 * done, ordered, 4 * std::min(4 * kLanes, count - done));
  }
}

}  // namespace tilehost::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tilehost::engine {

HWY_EXPORT(count_integers);
HWY_EXPORT(philox_row);

void fill_sequence(const View& out, std::uint32_t first, int step) {
  if (numeric::is_integer(out.type)) return HWY_DYNAMIC_DISPATCH(count_integers)(out, first, step);
  float start = 0;
  convert(View::dense(&start, DType::kF32, 1), View::dense(&first, out.type, 1));
  std::vector<std::int32_t> steps(out.count());
  const View offsets = View::dense(steps.data(), DType::kI32, out.count());
  fill_sequence(offsets, 0, step);
  convert(out, offsets, {.offset = start});
}

void fill_triangle(const View& out, std::int64_t boundary, std::uint64_t below, std::uint64_t above) {
  const std::int64_t rows = out.axes[0].extent;
  const std::int64_t cols = out.axes[1].extent;
  if (rows == 0 || cols == 0) return;
  // One element for each diagonal; every row is a window on them.
  const std::int64_t size = out.element_size();
  const std::int64_t count = rows + cols - 1;
  const std::int64_t split = std::clamp<std::int64_t>(rows - 1 + boundary, 0, count);
  std::vector<std::byte> diagonals(count * size);
  fill(View::dense(diagonals.data(), out.type, split), below);
  fill(View::dense(diagonals.data() + split * size, out.type, count - split), above);
  copy(out, {diagonals.data() + (rows - 1) * size, out.type, {{rows, -size}, {cols, size}}});
}

void fill_random(const View& out, Philox state) {
  const std::int64_t cols = out.axes[1].extent;
  for (std::int64_t row = 0; row < out.axes[0].extent; ++row) {
    HWY_DYNAMIC_DISPATCH(philox_row)(out.base + out.axes[0].offset(row), cols, state, row * ((cols + 3) / 4));
  }
}

}  // namespace tilehost::engine
#endif
