// Sorting 8-byte records of a score and an index, from the highest score down.
#pragma once

#include "tilehost/dialects/ascendc/vector/repeats.hpp"

namespace AscendC {

inline constexpr int32_t MRG_SORT_ELEMENT_LEN = 4;

struct MrgSort4Info {
  constexpr MrgSort4Info() {}  // NOLINT(modernize-use-equals-default)
  MrgSort4Info(const uint16_t lengths[], bool stops_early, uint16_t lists, uint16_t times);

  uint16_t elementLengths[MRG_SORT_ELEMENT_LEN] = {};
  bool ifExhaustedSuspension = false;
  uint16_t validBit = 0;
  uint8_t repeatTimes = 1;
};

template <typename T>
struct MrgSortSrcList {
  MrgSortSrcList() = default;
  MrgSortSrcList(const LocalTensor<T>& first, const LocalTensor<T>& second, const LocalTensor<T>& third,
                 const LocalTensor<T>& fourth)
      : src1(first), src2(second), src3(third), src4(fourth) {}

  LocalTensor<T> src1;
  LocalTensor<T> src2;
  LocalTensor<T> src3;
  LocalTensor<T> src4;
};

}  // namespace AscendC

namespace tilehost::ascendc {

void sort_runs(LocalRef dst, LocalRef scores, LocalRef indices, std::int64_t times);
void merge_lists(LocalRef dst, LocalRef first, LocalRef second, LocalRef third, LocalRef fourth,
                 AscendC::MrgSort4Info info);
// Sixteen bits for each list.
std::uint64_t last_merged(bool auto_sync);

}  // namespace tilehost::ascendc

namespace AscendC {

template <typename T>
TILEHOST_ASC_INLINE void Sort32(const LocalTensor<T>& dst, const LocalTensor<T>& scores,
                                const LocalTensor<uint32_t>& indices, int32_t times) {
  static_assert(detail::kIsReal<T>, "Sort32: scores must be half or float");
  detail::sort_runs(dst.ref(), scores.ref(), indices.ref(), times);
}

template <typename T>
TILEHOST_ASC_INLINE void MrgSort(const LocalTensor<T>& dst, const MrgSortSrcList<T>& lists, const MrgSort4Info& info) {
  static_assert(detail::kIsReal<T>, "MrgSort: scores must be half or float");
  detail::merge_lists(dst.ref(), lists.src1.ref(), lists.src2.ref(), lists.src3.ref(), lists.src4.ref(), info);
}

TILEHOST_ASC_INLINE void GetMrgSortResult(uint16_t& first, uint16_t& second, uint16_t& third, uint16_t& fourth) {
  const uint64_t counts = detail::last_merged(detail::kAutoSync);
  first = static_cast<uint16_t>(counts);
  second = static_cast<uint16_t>(counts >> 16);
  third = static_cast<uint16_t>(counts >> 32);
  fourth = static_cast<uint16_t>(counts >> 48);
}

template <typename T, bool kStopsEarly = false>
TILEHOST_ASC_INLINE void MrgSort(const LocalTensor<T>& dst, const MrgSortSrcList<T>& lists, const uint16_t lengths[],
                                 uint32_t taken[], uint16_t valid_lists, int32_t times) {
  MrgSort(dst, lists, MrgSort4Info(lengths, kStopsEarly, valid_lists, times));
  if constexpr (kStopsEarly) {
    const uint64_t counts = detail::last_merged(true);
    for (int list = 0; list < MRG_SORT_ELEMENT_LEN; ++list) taken[list] = static_cast<uint16_t>(counts >> 16 * list);
  }
}

// How many elements of T this many records take.
template <typename T>
constexpr uint32_t GetSortLen(uint32_t records) {
  return records * (8 / sizeof(T));
}
template <typename T>
constexpr uint32_t GetSortOffset(uint32_t records) {
  return GetSortLen<T>(records);
}

}  // namespace AscendC
