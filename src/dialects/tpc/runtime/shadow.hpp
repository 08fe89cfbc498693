// Which cores have stored to which elements of a tensor.
#pragma once

#include <cstdint>
#include <memory>
#include <unordered_map>
#include <vector>

namespace tilehost::tpc {

// What one core has stored to 64 elements.
struct Marks {
  static constexpr int kElements = 64;

  std::uint64_t stored;    // Not counting read-modify-write stores.
  std::uint64_t unfenced;  // Since the core's fence number `epoch`.
  const void* caller;      // Of the latest store.
  std::uint32_t epoch;
  std::uint8_t core;
  bool scalar;
};

// One thread's record of one tensor, so that it takes no atomic operation. The memory is kept between launches.
class Shadow {
 public:
  // For a second core that stores to the same 64 elements, and for stores that combine.
  struct Aside {
    Marks marks;
    std::uint64_t combined;
  };

  void reset(std::int64_t elements) {
    const std::size_t count = elements / Marks::kElements + 1;
    if (count > capacity_) marks_ = std::make_unique_for_overwrite<Marks[]>(capacity_ = count);
    taken_.assign(count / 64 + 1, 0);
    asides_.clear();
  }

  Marks& of(std::int64_t index, std::uint8_t core) {
    if (!is_taken(index)) {
      taken_[index / 64] |= std::uint64_t{1} << index % 64;
      return marks_[index] = {0, 0, nullptr, 0, core, false};
    }
    return marks_[index].core == core ? marks_[index] : aside(index, core).marks;
  }

  Aside& aside(std::int64_t index, std::uint8_t core) { return asides_[key_of(index, core)]; }

  const Marks* find(std::int64_t index, std::uint8_t core) const {
    if (!is_taken(index)) return nullptr;
    if (marks_[index].core == core) return &marks_[index];
    const auto found = asides_.find(key_of(index, core));
    return found == asides_.end() ? nullptr : &found->second.marks;
  }

  // The marks of the first core that stored there, if one did.
  const Marks* first(std::int64_t index) const { return is_taken(index) ? &marks_[index] : nullptr; }
  // A bit for each index that has marks.
  const std::vector<std::uint64_t>& taken() const { return taken_; }

  template <typename Visit>
  void for_each_aside(const Visit& visit) const {
    for (const auto& [key, aside] : asides_) visit(key >> 8, static_cast<int>(key & 255), aside);
  }

 private:
  static std::int64_t key_of(std::int64_t index, std::uint8_t core) { return index << 8 | core; }
  bool is_taken(std::uint64_t index) const { return (taken_[index / 64] >> index % 64 & 1) != 0; }

  std::unique_ptr<Marks[]> marks_;
  std::size_t capacity_ = 0;
  std::vector<std::uint64_t> taken_;
  std::unordered_map<std::int64_t, Aside> asides_;
};

}  // namespace tilehost::tpc
