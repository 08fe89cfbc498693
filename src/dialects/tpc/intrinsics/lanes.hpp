// Moves between lanes, and reductions across them. A vector is four dual groups, each two groups of 32 bytes.
#pragma once

#include "tilehost/dialects/tpc/intrinsics/compare.hpp"

namespace tilehost::tpc {

inline constexpr int kGroupBytes = 32;
inline constexpr int kGroups = kVectorBytes / kGroupBytes;

template <typename T>
struct Shuffle {
  using V = Vector<T>;
  TILEHOST_LANES static V apply(Usual<V> tail, const V& value, const uchar256& control) {
    constexpr int kEach = kGroupBytes / sizeof(T);
    constexpr int kBytes = largest(kGroupBytes, kHostRegisterBytes);
    using Part [[gnu::vector_size(kBytes), gnu::may_alias]] = Signed<sizeof(T)>;
    const auto part_of = [](const auto& all, int index) __attribute__((always_inline)) {
      return reinterpret_cast<const Part*>(&all)[index];
    };
    V result __attribute__((uninitialized));
#pragma GCC unroll 8
    for (int index = 0; index < kVectorBytes / kBytes; ++index) {
      const Part codes = part_of(control, index);
      const Part places = (codes & (kEach - 1)) | (((codes & 32) != 0) & kEach);
      // A dual group is one part or two.
      const int other = kBytes == kGroupBytes ? 1 : 0;
      const Part taken = __builtin_shuffle(part_of(value, index & ~other), part_of(value, index | other), places);
      reinterpret_cast<Part*>(&result)[index] =
          (codes & Signed<sizeof(T)>(128)) != 0 ? taken : part_of(tail.income, index);
    }
    return result;
  }
};

// Each group whose bit is set in `written` takes the bytes in `byte_mask` from group `source_of(group)`.
template <typename V, typename Source>
TILEHOST_LANES V move_groups(const V& value, V result, unsigned written, std::uint32_t byte_mask,
                             const Source& source_of) {
#pragma GCC unroll 8
  for (int group = 0; group < kGroups; ++group) {
    if ((written >> group & 1) == 0) continue;
    auto* to = reinterpret_cast<char*>(&result) + group * kGroupBytes;
    const auto* from = reinterpret_cast<const char*>(&value) + source_of(group) * kGroupBytes;
    if (byte_mask == ~0U) {
      __builtin_memcpy(to, from, kGroupBytes);
      continue;
    }
    for (int byte = 0; byte < kGroupBytes; ++byte) to[byte] = (byte_mask >> byte & 1) != 0 ? from[byte] : to[byte];
  }
  return result;
}

// The two groups of each dual group change places.
template <typename V>
struct MoveGroup {
  TILEHOST_LANES static V apply(Usual<V> tail, const V& value, std::uint32_t byte_mask) {
    unsigned written = 0;
    for (int dual = 0; dual < 4; ++dual) written |= (tail.switches >> (2 + dual) & 1) * (tail.switches & 3) << 2 * dual;
    return move_groups(value, tail.income, written, byte_mask, [](int group) { return group ^ 1; });
  }
};

template <typename V>
struct MoveDualGroupByControl {
  TILEHOST_LANES static V apply(Usual<V> tail, const V& value, std::uint32_t byte_mask, std::uint32_t control) {
    return move_groups(value, tail.income, (control >> 4 & 3) << 2 * (control >> 2 & 3), byte_mask,
                       [control](int group) { return 2 * (control & 3) + group % 2; });
  }
};

template <typename V>
struct MoveDualGroup {
  TILEHOST_LANES static V apply(Usual<V> tail, const V& value, std::uint32_t byte_mask, int from, int to) {
    const unsigned control =
        MdgCtrlSingle(from, to, (tail.switches & SW_WR_LOWER_GROUP) != 0, (tail.switches & SW_WR_UPPER_GROUP) != 0);
    return MoveDualGroupByControl<V>::apply(tail, value, byte_mask, control);
  }
};

template <typename V>
struct MoveAllDualGroupsByControl {
  TILEHOST_LANES static V apply(Usual<V> tail, const V& value, std::uint32_t byte_mask, std::uint32_t control) {
    return move_groups(value, tail.income, tail.switches / SW_WR_LOWER_GROUP0, byte_mask,
                       [control](int group) { return 2 * (control >> (group & 6) & 3) + group % 2; });
  }
};

template <typename V>
struct MoveAllDualGroups {
  TILEHOST_LANES static V apply(Usual<V> tail, const V& value, std::uint32_t byte_mask, int first, int second,
                                int third, int fourth) {
    return MoveAllDualGroupsByControl<V>::apply(tail, value, byte_mask, MdgCtrlAll(first, second, third, fourth));
  }
};

// Between every second or fourth lane of a dual group and adjacent lanes of one of its groups.
template <bool kPack, typename V>
struct Spread {
  TILEHOST_LANES static V apply(Usual<V> tail, const V& value) {
    constexpr int kDual = V::kLanes / 4;
    const int stride = (tail.switches & SW_STRIDE_4) != 0 ? 4 : 2;
    const int first_sparse = tail.switches / SW_UNPACK_LANE_1 % stride;
    const int first_dense = ((tail.switches & SW_GROUP_1) != 0 ? kDual / 2 : 0) +
                            (stride == 4 && (tail.switches & SW_GROUP_HALF_1) != 0 ? kDual / 4 : 0);
    V result = tail.income;
#pragma GCC unroll 4
    for (int dual = 0; dual < V::kLanes; dual += kDual) {
      for (int index = 0; index < kDual / stride; ++index) {
        const int sparse = dual + first_sparse + index * stride;
        const int dense = dual + first_dense + index;
        put(result.lanes[kPack ? dense : sparse], value.lanes[kPack ? sparse : dense]);
      }
    }
    return result;
  }
};

template <typename T>
struct LaneIds {
  TILEHOST_LANES static Vector<T> apply(NoSwitches /*tail*/) {
    return generate<T>([](int lane) { return lane; });
  }
};

// Folds the upper half onto the lower until one lane is left, and broadcasts it. Narrow floats are rounded once, last.
template <typename Operation, typename T>
struct Reduce {
  using Total = std::conditional_t<kIsFloat<T>, float, T>;

  template <int kCount, typename Lane>
  TILEHOST_LANES static Total fold(const Lane* lanes) {
    Total halves[kCount / 2] __attribute__((uninitialized));
    for (int lane = 0; lane < kCount / 2; ++lane) {
      halves[lane] = Operation::template lane<Total>(0, lanes[lane], lanes[lane + kCount / 2]);
    }
    if constexpr (kCount == 2) {
      return halves[0];
    } else {
      return fold<kCount / 2>(halves);
    }
  }

  [[gnu::noinline]] Vector<T> operator()(const Vector<T>& value) const {
    const auto wide = widened<LaneOrder::kLinear>(value);
    return fold<Vector<T>::kLanes>(reinterpret_cast<const ElementOf<std::remove_const_t<decltype(wide)>>*>(&wide));
  }
};

// The first lane that holds the extreme, and the extreme.
template <typename Operation, typename T>
struct ReduceToLane {
  Pair<Vector<Unsigned<sizeof(T)>>, Vector<T>> operator()(const Vector<T>& value) const {
    const Vector<T> extreme = Reduce<Operation, T>()(value);
    int lane = 0;
    while (value[lane] != extreme[0] && !is_nan(value[lane])) ++lane;
    return {lane, extreme};
  }
};

namespace names {

#define TILEHOST_REDUCTIONS(stem, T)                                      \
  TILEHOST_OBJECT(stem##_add, Reduce<Add, element::T>)                    \
  TILEHOST_OBJECT(stem##_mul, Reduce<Multiply, element::T>)               \
  TILEHOST_OBJECT(stem##_max, Reduce<Extreme<true>, element::T>)          \
  TILEHOST_OBJECT(stem##_min, Reduce<Extreme<false>, element::T>)         \
  TILEHOST_OBJECT(stem##_argmax, ReduceToLane<Extreme<true>, element::T>) \
  TILEHOST_OBJECT(stem##_argmin, ReduceToLane<Extreme<false>, element::T>)

#define TILEHOST_LANE_MOVES(T)                                                              \
  TILEHOST_VECTOR_NAMES(v_##T##_shuffle, Shuffle<element::T>)                               \
  TILEHOST_VECTOR_NAMES(v_##T##_mov_group, MoveGroup<Vector<element::T>>)                   \
  TILEHOST_VECTOR_NAMES(v_##T##_mov_dual_group, MoveDualGroup<Vector<element::T>>)          \
  TILEHOST_VECTOR_NAMES(v_##T##_mov_dg, MoveDualGroupByControl<Vector<element::T>>)         \
  TILEHOST_VECTOR_NAMES(v_##T##_mov_dual_group_all, MoveAllDualGroups<Vector<element::T>>)  \
  TILEHOST_VECTOR_NAMES(v_##T##_mov_dg_all, MoveAllDualGroupsByControl<Vector<element::T>>) \
  TILEHOST_VECTOR_NAMES(v_##T##_pack, Spread<true, Vector<element::T>>)                     \
  TILEHOST_VECTOR_NAMES(v_##T##_unpack, Spread<false, Vector<element::T>>)                  \
  TILEHOST_REDUCTIONS(v_##T##_reduce, T)                                                    \
  TILEHOST_REDUCTIONS(v_##T##_reduce_nolut, T)
TILEHOST_TYPES(TILEHOST_LANE_MOVES)

TILEHOST_VECTOR_NAMES(read_lane_id_4b, LaneIds<element::u32>)
TILEHOST_VECTOR_NAMES(read_lane_id_2b, LaneIds<element::u16>)
TILEHOST_VECTOR_NAMES(read_lane_id_1b, LaneIds<element::u8>)

}  // namespace names
}  // namespace tilehost::tpc
