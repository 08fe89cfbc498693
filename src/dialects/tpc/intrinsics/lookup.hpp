// Table lookups.
#pragma once

#include "tilehost/dialects/tpc/intrinsics/convert.hpp"
#include "tilehost/dialects/tpc/intrinsics/float_parts.hpp"
#include "tilehost/dialects/tpc/intrinsics/tensors.hpp"

namespace tilehost::tpc {

// Where a vector's entries lie in a table, each with `kCount` coefficients.
template <typename T, typename Entry, int kCount>
class TableEntries {
 public:
  TableEntries(const Vector<Entry>& entries, int function, int switches, int last_coefficient) {
    const Table table = lookup_table(function, switches, kCount == 3);
    const auto is_beyond = [&](std::size_t entry) {
      return offset_in_table(entry, kCount * sizeof(T)) + (last_coefficient + 1) * sizeof(T) > table.bytes;
    };
    Entry furthest = 0;
    for (int lane = 0; lane < kLanes; ++lane) {
      furthest = entries[lane] > furthest ? entries[lane] : furthest;
      offsets_[lane] = offset_in_table<std::uint32_t>(entries[lane], kCount * sizeof(T));
    }
    for (int lane = 0; is_beyond(furthest); ++lane) {
      if (is_beyond(entries[lane])) fail_lookup(lane, entries[lane], function);
    }
    first_ = table.first;
  }

  // Each lies where its entry does, at the low end.
  Vector<T> coefficients(int index) const {
    return generate<Entry>(
        [&](int lane) { return read_as<Unsigned<sizeof(T)>>(first_ + index * sizeof(T) + offsets_[lane]); });
  }

 private:
  static constexpr int kLanes = Vector<Entry>::kLanes;

  const std::byte* first_;
  std::uint32_t offsets_[kLanes];
};

template <typename T>
struct Lookup {
  static Vector<T> apply(Usual<Vector<T>> tail, const uint64& entries, int function) {
    const TableEntries<T, std::uint32_t, 1> found(entries, function, tail.switches, 0);
    return into_lane<4>(0, found.coefficients(0), tail.income);
  }
};

// An entry has three coefficients: lookup_1c gives the first, and lookup_2c the others.
template <typename T>
using Triples = TableEntries<T, Unsigned<sizeof(T)>, 3>;

template <typename T>
struct LookupFirst {
  static Vector<T> apply(Usual<Vector<T>> tail, const Vector<Unsigned<sizeof(T)>>& entries, int function) {
    return Triples<T>(entries, function, tail.switches, 0).coefficients(0);
  }
};

template <typename T>
struct LookupRest {
  using R = Pair<Vector<T>>;
  static R apply(Usual<R> tail, const Vector<Unsigned<sizeof(T)>>& entries, int function) {
    const Triples<T> found(entries, function, tail.switches, 2);
    return {found.coefficients(1), found.coefficients(2)};
  }
};

// Which interval of a table a value is in, and where that interval starts.
template <typename T>
struct Interval {
  using Entries = Vector<Unsigned<sizeof(T)>>;
  using R = Pair<Entries, Vector<T>>;

  TILEHOST_LANES static R apply(Usual<R> tail, const Vector<T>& value, std::int8_t shift) {
    if (tail.switches == SW_LUT_SIN_COS) {
      const auto intervals = static_cast<float>(1 << (Fields<T>::kMantissaBits - shift));
      const auto entries = each<Entries>(
          [=](float x) { return __builtin_fabsf(x) < 1 ? static_cast<int>(__builtin_fabsf(x) * intervals) : 0; },
          value);
      return {entries, each<Vector<T>>([=](float entry) { return entry / intervals; }, entries)};
    }
    refuse_if(tail.switches != 0, "get_lut_entry_and_interval_start for the built-in tanh, sqrt and log tables");
    return {each<Entries>([=](T x) { return (bits_of(x) & Fields<T>::kMantissa) >> shift; }, value),
            each<Vector<T>>([=](T x) { return from_bits<T>(bits_of(x) >> shift << shift); }, value)};
  }
};

namespace names {

#define TILEHOST_LOOKUPS(T)                                 \
  TILEHOST_NAME(v_##T##_lookup, Lookup<element::T>)         \
  TILEHOST_NAME(v_##T##_lookup_1c, LookupFirst<element::T>) \
  TILEHOST_NAME(v_##T##_lookup_2c, LookupRest<element::T>)
TILEHOST_TYPES(TILEHOST_LOOKUPS)
TILEHOST_VECTOR_NAMES(v_f32_get_lut_entry_and_interval_start, Interval<element::f32>)
TILEHOST_VECTOR_NAMES(v_bf16_get_lut_entry_and_interval_start, Interval<element::bf16>)
TILEHOST_VECTOR_NAMES(v_f16_get_lut_entry_and_interval_start, Interval<element::f16>)

inline void set_lut_32(int tensor) { set_user_table(tensor); }
inline void set_lut_64(int tensor) { set_user_table(tensor); }
inline void set_lut_128(int tensor) { set_user_table(tensor); }
inline void set_lut_256(int tensor) { set_user_table(tensor); }

}  // namespace names
}  // namespace tilehost::tpc
