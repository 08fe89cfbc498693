// Shares a range of numbered pieces of work among threads, in runs long enough for the host's prefetcher to follow.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>

namespace tilehost::device {

class Batches {
 public:
  Batches(std::int64_t pieces, std::int64_t threads, std::int64_t longest)
      : pieces_(pieces), threads_(threads), longest_(longest) {}

  // Calls `visit(piece)` for those that the calling thread gets. Runs shorten toward the end, so that all finish
  // together.
  template <typename Visit>
  void take(const Visit& visit) {
    for (;;) {
      const std::int64_t count = std::clamp<std::int64_t>((pieces_ - next_) / (2 * threads_), 1, longest_);
      const std::int64_t first = next_.fetch_add(count);
      if (first >= pieces_) return;
      for (std::int64_t piece = first; piece < std::min(first + count, pieces_); ++piece) visit(piece);
    }
  }

 private:
  std::int64_t pieces_;
  std::int64_t threads_;
  std::int64_t longest_;
  std::atomic<std::int64_t> next_ = 0;
};

}  // namespace tilehost::device
