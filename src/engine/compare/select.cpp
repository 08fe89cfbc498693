// Selection by bit masks.
#include <algorithm>
#include <cstring>

#include "tilehost/engine/compare.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tilehost/engine/compare/select.cpp"
#include <hwy/foreach_target.h>

#include "tilehost/engine/map/blocks-inl.hpp"
#include "tilehost/engine/map/pattern-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilehost::engine::HWY_NAMESPACE {
namespace {

// Up to kBits bits, reading only the bytes that hold the first `count`.
template <std::int64_t kBits>
HWY_INLINE std::uint64_t read_bits(const std::byte* bits, std::int64_t count) {
  hwy::UnsignedFromSize<kBits / 8> word = 0;
  if (HWY_LIKELY(count > kBits - 8)) {
    std::memcpy(&word, bits, sizeof word);
    return word;
  }
  for (std::int64_t bit = 0; bit < count; bit += 8) word |= static_cast<std::uint64_t>(*bits++) << bit;
  return word;
}

// The third input is the mask.
template <typename Word>
HWY_FLATTEN void select_kernel(const Rows& rows) {
  using E = Elements<Word>;
  constexpr std::int64_t kBits = kStepBits<E>;
  const Rows job = rows;
  const std::int64_t whole = job.whole_vectors(kBits) * kBits;
  for (std::int64_t row = 0; row < job.rows; ++row) {
    const std::byte* a = job.in[0].base + row * job.in[0].row_stride;
    const std::byte* b = job.in[1].base + row * job.in[1].row_stride;
    const std::byte* bits = job.in[2].base + row * job.in[2].row_stride;
    std::byte* out = job.out + row * job.out_row_stride;
    const auto choose = [&](std::int64_t first, std::uint64_t word, auto... lanes) HWY_ATTR {
      const std::int64_t at = first * E::kSize;
      E::store(hn::IfThenElse(mask_of(typename E::D(), word), E::load(a + (at & job.in[0].wrap), lanes...),
                              E::load(b + (at & job.in[1].wrap), lanes...)),
               out + at, lanes...);
    };
    std::int64_t first = 0;
    for (; first < whole; first += kBits, bits += kBits / 8) {
      const std::uint64_t word = read_bits<kBits>(bits, kBits);
#pragma GCC unroll 4
      for (std::int64_t lane = 0; lane < kBits; lane += E::kLanes) choose(first + lane, word >> lane);
    }
    for (; first < job.length; first += kBits, bits += kBits / 8) {
      const std::int64_t count = std::min(kBits, job.length - first);
      const std::uint64_t lanes = job.lanes_from(first);
      const std::uint64_t word = read_bits<kBits>(bits, count);
      for (std::int64_t lane = 0; lane < count; lane += E::kLanes) choose(first + lane, word >> lane, lanes >> lane);
    }
  }
}

template <typename Word>
HWY_FLATTEN void select_block_kernel(const Blocks& job, RowInput bits) {
  using E = Elements<Word>;
  constexpr std::int64_t kBits = kStepBits<E>;
  const auto run = [&](auto count_from) HWY_ATTR {
    map_blocks<E, 2, LastInput::kEachRow>(job, [=](std::int64_t row, std::int64_t first, auto set,
                                                   auto clear) HWY_ATTR {
      const std::uint64_t word = read_bits<kBits>(bits.base + row * bits.row_stride + (first >> 3), count_from(first));
      return hn::IfThenElse(mask_of(typename E::D(), E::kLanes < 8 ? word >> (first & 7) : word), set, clear);
    });
  };
  // Usually the mask's rows end with a whole step.
  if ((-job.length & (kBits - 1)) < 8) return run([](std::int64_t) { return kBits; });
  run([length = job.length](std::int64_t first) { return length - first; });
}

bool select_in_blocks(const View* const (&views)[3], RowInput bits) {
  const int size = views[0]->element_size();
  const bool irregular =
      views[0]->masked || std::ranges::any_of(views, [](const View* view) { return has_spaced_blocks(*view); });
  Pattern scalars[3];
  Blocks job;
  if (!irregular || (size != 2 && size != 4) || !as_blocks(views, scalars, job)) return false;
  (size == 4 ? select_block_kernel<std::uint32_t> : select_block_kernel<std::uint16_t>)(job, bits);
  return true;
}

}  // namespace

void select_views(const View& to, const View& mask, const View& if_set, const View& if_clear) {
  Rows job = rows_of(to);
  if (job.rows <= 0 || job.length <= 0) return;
  AdjacentRows bits(mask);
  job.in[2] = bits.read();
  if (select_in_blocks({&to, &if_set, &if_clear}, job.in[2])) return;
  const AdjacentRows out(to);
  const ScalarOrRows set(if_set, job.mask);
  const ScalarOrRows clear(if_clear, job.mask);
  job.out = out.base();
  job.out_row_stride = out.row_stride();
  job.in[0] = set.input();
  job.in[1] = clear.input();
  const int size = to.element_size();
  (size == 4   ? select_kernel<std::uint32_t>
   : size == 2 ? select_kernel<std::uint16_t>
   : size == 1 ? select_kernel<std::uint8_t>
               : select_kernel<std::uint64_t>)(job);
  out.write();
}

}  // namespace tilehost::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tilehost::engine {

HWY_EXPORT(select_views);

void select(const View& out, const View& mask, const View& if_set, const View& if_clear) {
  HWY_DYNAMIC_DISPATCH(select_views)(out, mask, if_set, if_clear);
}

}  // namespace tilehost::engine
#endif
