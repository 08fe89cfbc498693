// Which cores have stored to which elements of a tensor.
#pragma once

#include <cstdint>
#include <memory>
#include <unordered_map>
#include <vector>

namespace tilehost::tpc {

// A core's plain stores, or those that combine with what is there.
enum class Writer : std::uint8_t {};
constexpr Writer writer_of(int core, bool combines) { return static_cast<Writer>(2 * core + (combines ? 1 : 0)); }
constexpr int core_of(Writer writer) { return static_cast<int>(writer) / 2; }
constexpr bool combines(Writer writer) { return static_cast<int>(writer) % 2 != 0; }

// What one writer has stored to 64 elements.
struct Marks {
  static constexpr int kElements = 64;

  std::uint64_t stored;
  std::uint64_t unfenced;  // Since the core's fence number `epoch`.
  const void* caller;      // Of the latest store.
  std::uint32_t epoch;
  Writer writer;
  bool scalar;
};

// One thread's record of one tensor, so that it takes no atomic operation. The memory is kept between launches.
class Shadow {
 public:
  void reset(std::int64_t elements) {
    const std::size_t count = elements / Marks::kElements + 1;
    if (count > capacity_) marks_ = std::make_unique_for_overwrite<Marks[]>(capacity_ = count);
    taken_.assign(count / 64 + 1, 0);
    asides_.clear();
    has_plain_stores_ = false;
  }

  Marks& of(std::int64_t index, Writer writer) {
    has_plain_stores_ |= !combines(writer);
    if (!is_taken(index)) {
      taken_[index / 64] |= std::uint64_t{1} << index % 64;
      return marks_[index] = {0, 0, nullptr, 0, writer, false};
    }
    if (marks_[index].writer == writer) return marks_[index];
    return aside(index, writer);
  }

  const Marks* find(std::int64_t index, Writer writer) const {
    if (!is_taken(index)) return nullptr;
    if (marks_[index].writer == writer) return &marks_[index];
    const auto found = asides_.find(key_of(index, writer));
    return found == asides_.end() ? nullptr : &found->second;
  }

  bool has_plain_stores() const { return has_plain_stores_; }
  // The marks of the first writer that stored there, if one did.
  const Marks* first(std::int64_t index) const { return is_taken(index) ? &marks_[index] : nullptr; }
  // A bit for each index that has marks.
  const std::vector<std::uint64_t>& taken() const { return taken_; }

  template <typename Visit>
  void for_each_aside(const Visit& visit) const {
    for (const auto& [key, marks] : asides_) visit(key >> 8, marks);
  }

 private:
  static std::int64_t key_of(std::int64_t index, Writer writer) { return index << 8 | static_cast<int>(writer); }
  [[gnu::noinline]] Marks& aside(std::int64_t index, Writer writer) {
    return asides_.try_emplace(key_of(index, writer), Marks{0, 0, nullptr, 0, writer, false}).first->second;
  }
  bool is_taken(std::uint64_t index) const { return (taken_[index / 64] >> index % 64 & 1) != 0; }

  std::unique_ptr<Marks[]> marks_;
  std::size_t capacity_ = 0;
  std::vector<std::uint64_t> taken_;
  std::unordered_map<std::int64_t, Marks> asides_;  // Of later writers to the same 64 elements.
  bool has_plain_stores_ = false;
};

}  // namespace tilehost::tpc
