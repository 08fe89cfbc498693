#include "tilehost/check/order/bulletin.hpp"

namespace tilehost::check {

Bulletin::Page& Bulletin::open_page(Address address) {
  const std::size_t number = page_of(address) - first_page_;
  if (Page* page = used_ ? pages_[number].load() : nullptr) return *page;
  const std::lock_guard lock(mutex_);
  if (pages_.empty()) pages_ = std::vector<std::atomic<Page*>>(last_page_ - first_page_ + 1);
  if (!used_) used_ = true;
  if (pages_[number] == nullptr) {
    Page& page = open_pages_.size() == storage_.size() ? storage_.emplace_back() : storage_[open_pages_.size()];
    page.writer = kNobody;
    page.lines_in_use = 0;
    open_pages_.push_back(number);
    pages_[number] = &page;
  }
  return *pages_[number];
}

std::atomic<ByteMask>& Bulletin::post(Address line, const Notice& notice) {
  Page& page = open_page(line);
  const std::lock_guard lock(page.mutex);
  if (const int writer = page.writer; writer != notice.core) page.writer = writer == kNobody ? notice.core : kSeveral;
  const std::size_t number = line / kLineBytes % kPageLines;
  auto& [first, others] = page.lines[number];
  Entry* own = &first;
  if ((page.lines_in_use >> number & 1) == 0) {
    page.lines_in_use |= std::uint64_t{1} << number;
    first.bytes.store(0, std::memory_order_relaxed);
    others.clear();
  } else if (first.notice.core != notice.core) {
    const auto found = std::ranges::find(others, notice.core, [](const Entry& entry) { return entry.notice.core; });
    own = found == others.end() ? &others.emplace_front() : &*found;
  }
  own->notice = notice;
  return own->bytes;
}

std::vector<Bulletin::Notice> Bulletin::find(Address line, ByteMask bytes, int reader) {
  Page& page = open_page(line);
  const std::lock_guard lock(page.mutex);
  const std::size_t number = line / kLineBytes % kPageLines;
  std::vector<Notice> found;
  if ((page.lines_in_use >> number & 1) == 0) return found;
  const auto consider = [&](const Entry& entry) {
    if (entry.notice.core != reader && (entry.bytes & bytes) != 0) found.push_back(entry.notice);
  };
  consider(page.lines[number].first);
  for (const Entry& entry : page.lines[number].others) consider(entry);
  return found;
}

void Bulletin::clear() {
  if (!used_) return;
  for (const std::size_t number : open_pages_) pages_[number].store(nullptr, std::memory_order_relaxed);
  open_pages_.clear();
  used_ = false;
}

}  // namespace tilehost::check
