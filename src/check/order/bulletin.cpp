#include "tilehost/check/order/bulletin.hpp"

#include <tuple>
#include <utility>

namespace tilehost::check {

std::atomic<ByteMask>& Bulletin::post(Address line, Notice notice) {
  const std::lock_guard lock(mutex_);
  if (!used_) used_ = true;
  const auto [first, end] = lines_.equal_range(line);
  auto own = std::find_if(first, end, [&](const auto& entry) { return entry.second.notice.core == notice.core; });
  if (own == end) own = lines_.emplace(std::piecewise_construct, std::tuple(line), std::tuple());
  own->second.notice = std::move(notice);
  return own->second.bytes;
}

std::vector<Bulletin::Notice> Bulletin::find(Address line, ByteMask bytes, int reader) {
  const std::lock_guard lock(mutex_);
  std::vector<Notice> found;
  for (auto [entry, end] = lines_.equal_range(line); entry != end; ++entry) {
    const auto& [notice, stored] = entry->second;
    if (notice.core != reader && (stored & bytes) != 0) found.push_back(notice);
  }
  return found;
}

void Bulletin::clear() {
  if (empty()) return;
  lines_ = decltype(lines_)();
  used_ = false;
}

}  // namespace tilehost::check
