// Helpers for kernels that pace their own cube and vector traffic.
#pragma once

#include "tilehost/dialects/pto/fifo/link.hpp"

namespace pto {

enum class SyncOpType : std::uint8_t { TSTORE_C2GM, TSTORE_V2GM, TMOV_C2UB, TINSERT_V2L1, TLOAD };

template <SyncOpType Produce, SyncOpType Consume>
struct TSync_Custom {
  static_assert(Consume == SyncOpType::TLOAD, "TSync_Custom: the consumer is TLOAD");
  static constexpr bool is_c2v = Produce == SyncOpType::TSTORE_C2GM || Produce == SyncOpType::TMOV_C2UB;
  static constexpr bool is_v2c = !is_c2v;

  std::uint16_t flag_id;

  void allocate() const { detail::await_space(link()); }
  void record() const { detail::announce_data(link()); }
  void wait() const { detail::await_data(link()); }
  void free() const { detail::announce_space(link()); }

 private:
  detail::Link link() const {
    return {static_cast<std::uint8_t>(flag_id), false, Produce <= SyncOpType::TSTORE_V2GM, detail::Partners::kBoth};
  }
};

enum CVCommFftsEvent : std::uint16_t { CV_COMM_CTRL = 12, CV_COMM_RSVD_13, CV_COMM_RSVD_14, CV_COMM_RSVD_15 };
constexpr int kCvCommSlotBytes = 512;
constexpr int kCvMaxCores = 25;

constexpr std::uint16_t _getFFTSMsg(unsigned mode, unsigned flag, unsigned count = 1) {
  return getFFTSMsg(mode, flag, count);
}

// A number that a cube core shares with its vector cores and with no other running block.
template <int SlotBytes = kCvCommSlotBytes, int MaxCores = kCvMaxCores>
int TSYNC_CVID(int /*block*/, std::uint8_t* /*mailbox*/) {
  return detail::agree_on_core_group();
}

}  // namespace pto
