// Vectors of f16 as f32 and back, where the host converts them itself (numeric/host_halves.hpp).
#pragma once

#include "tilehost/dialects/tpc/language/vector.hpp"
#include "tilehost/numeric/host_halves.hpp"

namespace tilehost::tpc {

using Halves = Vector<numeric::Half>;

template <typename V>
inline constexpr bool kIsWorthWidening = numeric::kHostConvertsHalves&& numeric::kIsOneOf<V, Halves, Pair<Halves>>;

// Of the lanes of a wide value. The second is any wide value's, and the first takes no shuffles.
enum class LaneOrder : std::uint8_t { kLinear, kInterleaved };

namespace halves {

using numeric::HostFloats;
using numeric::HostHalves;
using numeric::kHostFloats;
using Register [[gnu::vector_size(kHostRegisterBytes), gnu::may_alias, gnu::aligned(1)]] = std::uint16_t;

inline constexpr int kRegisters = kVectorBytes / kHostRegisterBytes;
inline constexpr auto kLanes = std::make_integer_sequence<int, kHostFloats>();

template <LaneOrder kOrder, int... kLane>
TILEHOST_LANES void widen(HostFloats* to, const Halves& from, int index, std::integer_sequence<int, kLane...> /*all*/) {
  constexpr bool kLinear = kOrder == LaneOrder::kLinear;
  const Register both = reinterpret_cast<const Register*>(&from)[index];
  const Register sorted = kLinear ? both : __builtin_shufflevector(both, both, 2 * kLane..., 2 * kLane + 1 ...);
  const auto* parts = reinterpret_cast<const HostHalves*>(&sorted);
  to[kLinear ? 2 * index : index] = numeric::widen_halves(parts[0]);
  to[kLinear ? 2 * index + 1 : kRegisters + index] = numeric::widen_halves(parts[1]);
}

// Stored as two halves, a register would stall its next load.
template <typename Part, int... kLane>
TILEHOST_LANES Register joined(Part first, Part second, std::integer_sequence<int, kLane...> /*all*/) {
  if constexpr (sizeof(Part) == sizeof(__int128_t)) {
    // Unlike a shuffle, this costs nothing where the next operation widens the parts again.
    using Two [[gnu::vector_size(2 * sizeof(Part))]] = __int128_t;
    return reinterpret_cast<Register>(Two{reinterpret_cast<__int128_t>(first), reinterpret_cast<__int128_t>(second)});
  } else {
    return __builtin_shufflevector(first, second, kLane..., kHostFloats + kLane...);
  }
}

template <LaneOrder kOrder, int... kLane>
TILEHOST_LANES void narrow(Halves& to, const HostFloats* from, int index, std::integer_sequence<int, kLane...> all) {
  constexpr bool kLinear = kOrder == LaneOrder::kLinear;
  const Register sorted = joined(numeric::narrow_to_halves(from[kLinear ? 2 * index : index]),
                                 numeric::narrow_to_halves(from[kLinear ? 2 * index + 1 : kRegisters + index]), all);
  constexpr auto kSource = [](int lane) { return kLinear ? lane : lane / 2 + lane % 2 * kHostFloats; };
  reinterpret_cast<Register*>(&to)[index] =
      __builtin_shufflevector(sorted, sorted, kSource(kLane)..., kSource(kHostFloats + kLane)...);
}

}  // namespace halves

// Any other value stays as it is.
template <LaneOrder kOrder, typename V>
TILEHOST_LANES auto widened(const V& value) {
  if constexpr (!kIsWorthWidening<V>) {
    return value;
  } else if constexpr (Shape<V>::kParts == 2) {
    const auto a = widened<kOrder>(value.v1);
    const auto b = widened<kOrder>(value.v2);
    return kOrder == LaneOrder::kLinear ? Like<V, float>{a.v1, a.v2, b.v1, b.v2}
                                        : Like<V, float>{a.v1, b.v1, a.v2, b.v2};
  } else {
    Like<V, float> wide __attribute__((uninitialized));
#pragma GCC unroll 8
    for (int index = 0; index < halves::kRegisters; ++index)
      halves::widen<kOrder>(reinterpret_cast<halves::HostFloats*>(&wide), value, index, halves::kLanes);
    return wide;
  }
}

template <LaneOrder kOrder, typename V>
TILEHOST_LANES Like<V, numeric::Half> narrowed(const V& wide) {
  if constexpr (Shape<V>::kParts == 4) {
    using Two = Pair<Vector<float>>;
    constexpr bool kLinear = kOrder == LaneOrder::kLinear;
    return {narrowed<kOrder>(Two{wide.v1, kLinear ? wide.v2 : wide.v3}),
            narrowed<kOrder>(Two{kLinear ? wide.v3 : wide.v2, wide.v4})};
  } else {
    Halves narrow __attribute__((uninitialized));
#pragma GCC unroll 8
    for (int index = 0; index < halves::kRegisters; ++index)
      halves::narrow<kOrder>(narrow, reinterpret_cast<const halves::HostFloats*>(&wide), index, halves::kLanes);
    return narrow;
  }
}

}  // namespace tilehost::tpc
