// xetla_vector and its views.
#pragma once

#include "tilehost/dialects/xetla/core/types.hpp"
#include "tilehost/numeric/host_halves.hpp"

#define xetla_select template select
#define xetla_format template bit_cast_view
#define xetla_merge merge

namespace tilehost::xetla {

using numeric::put;

template <typename T, int kLength>
class Vector;
template <typename T, int kRows, int kRowStride, int kColumns, int kStride>
class VectorView;

template <typename V>
concept HasLanes = requires {
  typename V::element_type;
  V::kIsDense;
};

template <typename V>
concept HasGaps = HasLanes<V> && !V::kIsDense;
template <typename V>
concept HasSpacedRows = HasGaps<V> && V::kRowLength != V::length;

template <typename V>
concept IsScalar = std::is_arithmetic_v<V> || kIsOneOf<V, bf16, fp16, tf32>;

// A scalar has the same value in every lane.
template <typename V>
[[gnu::always_inline]] inline auto lane_of(const V& value, int lane) {
  if constexpr (HasLanes<V>) {
    return value[lane];
  } else {
    return value;
  }
}

template <typename V, int kLength>
constexpr bool fits_lanes() {
  if constexpr (HasLanes<V>) {
    return V::length == kLength;
  } else {
    return IsScalar<V>;
  }
}

// Whether these are f16, in a form that the host converts a register at a time.
template <typename V>
concept HasHostHalves =
    numeric::kHostConvertsHalves && HasLanes<V> && V::kIsDense && V::length % numeric::kHostFloats == 0 &&
    std::is_same_v<typename V::element_type, fp16>;

// Such lanes as f32, and anything else as it is.
template <typename V>
[[gnu::always_inline]] inline decltype(auto) widened(const V& value) {
  if constexpr (HasHostHalves<V>) {
    return Vector<float, V::length>(value);
  } else {
    return value;
  }
}

// What vectors and views have in common: kRows by kColumns lanes, from `Self::data()`.
template <typename Self, typename T, int kRows, int kRowStride, int kColumns, int kStride>
class Lanes {
 public:
  using element_type = std::remove_const_t<T>;
  static constexpr int length = kRows * kColumns;
  static constexpr int kRowLength = kColumns;
  static constexpr bool kIsDense = kStride == 1 && (kRows == 1 || kRowStride == kColumns);

  decltype(auto) operator[](int lane) { return self().data()[offset_of(lane)]; }
  decltype(auto) operator[](int lane) const { return self().data()[offset_of(lane)]; }

  template <int kCount, int kStep>
  auto select(int first = 0) {
    return selected<kCount, kStep>(self().data(), first);
  }
  template <int kCount, int kStep>
  auto select(int first = 0) const {
    return selected<kCount, kStep>(self().data(), first);
  }

  template <int kHeight, int kDown, int kWidth, int kAcross>
  auto select(int row = 0, int column = 0) const {
    require_lanes(row, (kHeight - 1) * kDown + 1, kRows);
    require_lanes(column, (kWidth - 1) * kAcross + 1, kColumns);
    return view<kHeight, kDown * kRowStride, kWidth, kAcross * kStride>(self().data() + row * kRowStride +
                                                                        column * kStride);
  }
  auto row(int index) const { return select<1, 1, kColumns, 1>(index, 0); }
  auto column(int index) const { return select<kRows, 1, 1, 1>(0, index); }

  template <typename U, int kHeight = 1, int kWidth = length * sizeof(T) / sizeof(U)>
  auto bit_cast_view() {
    return recast<U, kHeight, kWidth>(self().data());
  }
  template <typename U, int kHeight = 1, int kWidth = length * sizeof(T) / sizeof(U)>
  auto bit_cast_view() const {
    return recast<U, kHeight, kWidth>(self().data());
  }

  Vector<element_type, length> read() const { return self(); }

  void merge(const Vector<element_type, length>& chosen, const Vector<std::uint16_t, length>& mask) {
    merge(chosen, self(), mask);
  }
  void merge(const Vector<element_type, length>& chosen, const Vector<element_type, length>& otherwise,
             const Vector<std::uint16_t, length>& mask) {
    using Bits = numeric::Unsigned<sizeof(T)>;
    const auto firsts = chosen.template bit_cast_view<Bits>();
    const auto seconds = otherwise.template bit_cast_view<Bits>();
    Vector<Bits, length> merged;
    for (int lane = 0; lane < length; ++lane) {
      const Bits first = firsts[lane];
      const Bits second = seconds[lane];
      merged[lane] = mask[lane] != 0 ? first : second;
    }
    assign(merged.template bit_cast_view<element_type>());
  }

 protected:
  template <typename V>
  [[gnu::always_inline]] void assign(const V& value) {
    static_assert(fits_lanes<V, length>(), "the two sides have different numbers of lanes");
    using From = decltype(lane_of(value, 0));
    // Lane by lane, the compiler would divide each one's number to find its row.
    if constexpr (HasSpacedRows<Lanes>) {
      for (int index = 0; index < kRows; ++index) row(index) = value.template select<kColumns, 1>(index * kColumns);
    } else if constexpr (HasSpacedRows<V>) {
      for (int index = 0; index < length / V::kRowLength; ++index) {
        select<V::kRowLength, 1>(index * V::kRowLength) = value.row(index);
      }
    } else if constexpr (HasGaps<V> && !std::is_same_v<From, element_type>) {
      assign(value.read());
    } else if constexpr (HasHostHalves<V> && kIsDense && std::is_same_v<element_type, float>) {
      numeric::map_registers<numeric::HostHalves, length>(self().data(), value.data(), numeric::widen_halves);
    } else if constexpr (HasHostHalves<V> && !std::is_same_v<element_type, fp16>) {
      assign(widened(value));
    } else if constexpr (HasHostHalves<Lanes> && HasLanes<V> && !kIsOneOf<From, fp16, double>) {
      const Vector<float, length>& wide = value;
      numeric::map_registers<numeric::HostFloats, length>(self().data(), wide.data(), numeric::narrow_to_halves);
    } else {
      for (int lane = 0; lane < length; ++lane) put((*this)[lane], static_cast<element_type>(lane_of(value, lane)));
    }
  }

 private:
  Self& self() { return static_cast<Self&>(*this); }
  const Self& self() const { return static_cast<const Self&>(*this); }

  static constexpr int offset_of(int lane) {
    return kIsDense || kRows == 1 ? lane * kStride : lane / kColumns * kRowStride + lane % kColumns * kStride;
  }

  static void require_lanes(int first, int count, int available) {
    if (first < 0 || first > available - count) fail_lane_range(first, count, available);
  }

  template <int kHeight, int kDown, int kWidth, int kAcross, typename U>
  static auto view(U* first) {
    return VectorView<U, kHeight, kDown, kWidth, kAcross>(first);
  }

  template <int kCount, int kStep, typename U>
  static auto selected(U* lanes, int first) {
    static_assert(kIsDense || kRows == 1, "select: a 2D region takes the four-parameter form");
    require_lanes(first, (kCount - 1) * kStep + 1, length);
    return view<1, 0, kCount, kStep * kStride>(lanes + first * kStride);
  }

  template <typename To, int kHeight, int kWidth, typename U>
  static auto recast(U* lanes) {
    static_assert(kIsDense, "xetla_format of a strided view is not implemented");
    static_assert(sizeof(To) * kHeight * kWidth == sizeof(T) * length, "xetla_format keeps the number of bytes");
    using Cast = std::conditional_t<std::is_const_v<U>, const To, To>;
    return view<kHeight, kWidth, kWidth, 1>(reinterpret_cast<Cast*>(lanes));
  }
};

template <typename T, int kLength>
class Vector : public Lanes<Vector<T, kLength>, T, 1, 0, kLength, 1> {
 public:
  Vector() = default;
  template <typename V>
  requires(fits_lanes<V, kLength>()) Vector(const V& value) { this->assign(value); }
  Vector(const T (&values)[kLength]) { __builtin_memcpy(lanes_, values, sizeof lanes_); }
  Vector(T first, T step) {
    for (int lane = 0; lane < kLength; ++lane) lanes_[lane] = static_cast<T>(first + lane * step);
  }

  // It shares no lanes with this, so it needs no copy on the way.
  template <typename U>
  Vector& operator=(const Vector<U, kLength>& other) {
    this->assign(other);
    return *this;
  }

  T* data() { return lanes_; }
  const T* data() const { return lanes_; }

  operator T() const requires(kLength == 1) { return lanes_[0]; }

 private:
  alignas(sizeof(T) * kLength % 64 == 0 ? 64 : 8) T lanes_[kLength];
};

// Copying a view makes another name for the same lanes; assigning to it writes them.
template <typename T, int kRows, int kRowStride, int kColumns, int kStride>
class VectorView
    : public Lanes<VectorView<T, kRows, kRowStride, kColumns, kStride>, T, kRows, kRowStride, kColumns, kStride> {
 public:
  explicit VectorView(T* first) : first_(first) {}
  VectorView(const VectorView&) = default;

  // The source is read first, since it may share lanes with this.
  VectorView& operator=(const VectorView& other) {  // NOLINT(bugprone-unhandled-self-assignment)
    this->assign(other.read());
    return *this;
  }
  template <typename V>
  VectorView& operator=(const V& value) {
    this->assign(Vector<std::remove_const_t<T>, kRows * kColumns>(value));
    return *this;
  }

  T* data() const { return first_; }

  operator std::remove_const_t<T>() const requires(kRows* kColumns == 1) { return *first_; }

 private:
  T* first_;
};

}  // namespace tilehost::xetla

namespace gpu::xetla {

template <typename T, int kLength>
using xetla_vector = host::Vector<native_type_t<T>, kLength>;
template <int kLength>
using xetla_mask = host::Vector<std::uint16_t, kLength>;

template <typename T, int kLength>
xetla_vector<T, kLength> xetla_vector_gen(int first, int step) {
  return host::Vector<int, kLength>(first, step);
}

}  // namespace gpu::xetla
