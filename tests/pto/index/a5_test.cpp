#define __NPU_ARCH__ 3101

#include "pto/index/checks.hpp"

namespace pto {
namespace {

TEST(IndexA5, TakesTheNarrowestAndWidestElements) {
  check_gather<uint8_t, uint16_t>();
  check_gather<int64_t, int32_t>();
  check_scatter<int64_t, int32_t>();
  check_pattern<uint8_t, MaskPattern::P0010>(4, 1);
  check_pattern<int64_t, MaskPattern::P1010>(2, 1);
  check_matches<uint8_t, CmpMode::GT>();
  check_triangle<uint8_t, 1>();
  check_triangle<int64_t, 0>();
  check_sequence<int32_t>();
}

TEST(IndexA5, UsesTables) {
  check_table_gather<uint8_t, Coalesce::Row, GatherOOB::Wrap>();
  check_table_gather<int32_t, Coalesce::Elem, GatherOOB::Clamp>();
  check_table_scatter<int32_t, Coalesce::Elem, ScatterAtomicOp::Max, ScatterOOB::Clamp>();
  check_table_scatter<int32_t, Coalesce::Row, ScatterAtomicOp::Min, ScatterOOB::Skip>();
}

template <typename T, HistByte Byte>
void check_histogram() {
  run_pto([] {
    constexpr int kByte = static_cast<int>(Byte);
    auto values = random_bits<T>(3 * 512, 1);
    // Few values in the higher bytes, so that the filter lets some through.
    for (T& value : values) value &= static_cast<T>(0x01010101U | 0xffU << 8 * kByte);
    Filled<VecTile<T, 3, 512>> src(0, 2, 500, values);
    Filled<VecTile<uint32_t, 3, 256>> dst(0x4000, 2, 256);
    Filled<VecTile<uint8_t, 3, 32>> filter(0x8000, 3, 32, random_integers<uint8_t>(96, 0, 1, 2));
    THISTOGRAM<Byte>(dst.tile, src.tile, filter.tile);
    for (int row = 0; row < 2; ++row) {
      uint64_t prefix = 0;
      for (int digit = 0; digit + kByte + 1 < int{sizeof(T)}; ++digit)
        prefix = prefix << 8 | filter.at(digit, sizeof(T) == 2 ? row : 0);
      for (uint32_t bin = 0; bin < 256; ++bin) {
        dst.at(row, bin) = std::count_if(&src.at(row, 0), &src.at(row, 500), [&](uint64_t value) {
          return value >> 8 * (kByte + 1) == prefix && (value >> 8 * kByte & 255) <= bin;
        });
      }
    }
    dst.expect_match();
  });
}

TEST(IndexA5, HistogramsAreCumulativeAndFiltered) {
  check_histogram<uint16_t, HistByte::BYTE_0>();
  check_histogram<uint16_t, HistByte::BYTE_1>();
  check_histogram<uint32_t, HistByte::BYTE_0>();
  check_histogram<uint32_t, HistByte::BYTE_2>();
  check_histogram<uint32_t, HistByte::BYTE_3>();
}

TEST(IndexA5, RandomFillsTheValidRegionWithPhilox) {
  run_pto([] {
    Filled<VecTile<uint32_t, 2, 8>> dst(0, 1, 3);
    TRandomKey key = {};
    TRandomCounter counter = {};
    TRANDOM(dst.tile, key, counter);
    std::ranges::copy(std::array{0x6627e8d5U, 0xe169c58dU, 0xbc57ac4cU}, dst.values.begin());
    dst.expect_match();
  });
}

}  // namespace
}  // namespace pto
