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

#include "tilehost/numeric/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilehost::engine::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using numeric::HWY_NAMESPACE::store;

template <typename T>
void count_from(std::byte* out, std::size_t count, T first, int step) {
  const hn::ScalableTag<T> d;
  const std::size_t lanes = hn::Lanes(d);
  const auto stride = hn::Set(d, static_cast<T>(lanes * step));
  auto values = hn::Add(hn::Set(d, first), hn::Mul(hn::Iota(d, 0), hn::Set(d, static_cast<T>(step))));
  for (; count >= lanes; count -= lanes, out += lanes * sizeof(T), values = hn::Add(values, stride))
    store(values, d, out);
  store(values, d, out, count);
}

void count_integers(const View& out, std::uint32_t first, int step) {
  out.element_size() == 2 ? count_from<std::uint16_t>(out.base, out.count(), first, step)
                          : count_from(out.base, out.count(), first, step);
}

// Each 64-bit lane works on one counter, with a word in its low half and rubbish in its high half.
void philox_row(std::byte* out, std::int64_t count, const Philox& state, std::uint64_t skipped) {
  const hn::ScalableTag<std::uint64_t> d;
  const hn::Repartition<std::uint32_t, decltype(d)> words;
  const auto lanes = static_cast<std::int64_t>(hn::Lanes(d));
  const auto low = hn::Set(d, state.counter[0] | std::uint64_t{state.counter[1]} << 32);
  const auto high = hn::Set(d, state.counter[2] | std::uint64_t{state.counter[3]} << 32);
  for (std::int64_t done = 0; done < count; done += 4 * lanes, skipped += lanes) {
    auto w0 = hn::Add(low, hn::Iota(d, skipped));
    auto w2 = hn::Sub(high, hn::VecFromMask(d, hn::Lt(w0, low)));
    auto w1 = hn::ShiftRight<32>(w0);
    auto w3 = hn::ShiftRight<32>(w2);
    auto key = state.key;
    for (int round = 0; round < state.rounds; ++round, key[0] += 0x9E3779B9, key[1] += 0xBB67AE85) {
      const auto left = hn::MulEven(hn::BitCast(words, w0), hn::Set(words, 0xD2511F53));
      const auto right = hn::MulEven(hn::BitCast(words, w2), hn::Set(words, 0xCD9E8D57));
      w0 = hn::Xor(hn::ShiftRight<32>(right), hn::Xor(w1, hn::Set(d, key[0])));
      w2 = hn::Xor(hn::ShiftRight<32>(left), hn::Xor(w3, hn::Set(d, key[1])));
      w1 = right;
      w3 = left;
    }
    const auto word_mask = hn::Set(d, 0xffffffff);
    const bool whole = count - done >= 4 * lanes;
    std::uint64_t tail[2 * hn::MaxLanes(d)];
    hn::StoreInterleaved2(hn::Or(hn::And(w0, word_mask), hn::ShiftLeft<32>(w1)),
                          hn::Or(hn::And(w2, word_mask), hn::ShiftLeft<32>(w3)), d,
                          whole ? reinterpret_cast<std::uint64_t*>(out + 4 * done) : tail);
    if (!whole) std::memcpy(out + 4 * done, tail, 4 * (count - done));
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
