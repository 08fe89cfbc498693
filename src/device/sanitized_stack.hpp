// Tells ASan or TSan, in a build that has one, when a thread moves onto a fiber's stack and off it again.
#pragma once

#include <cstddef>

#if defined(__SANITIZE_ADDRESS__)
#include <sanitizer/asan_interface.h>
#elif defined(__SANITIZE_THREAD__)
#include <sanitizer/tsan_interface.h>
#endif

namespace tilehost::device {

#if defined(__SANITIZE_ADDRESS__)

class SanitizedStack {
 public:
  // A discarded body leaves its frames poisoned.
  void start(const void* low, std::size_t bytes) {
    inside_ = {low, bytes};
    __asan_unpoison_memory_region(low, bytes);
  }
  void entering() { __sanitizer_start_switch_fiber(&outside_.fake_frames, inside_.low, inside_.bytes); }
  void entered() { __sanitizer_finish_switch_fiber(inside_.fake_frames, &outside_.low, &outside_.bytes); }
  void leaving() { __sanitizer_start_switch_fiber(&inside_.fake_frames, outside_.low, outside_.bytes); }
  void left() const { __sanitizer_finish_switch_fiber(outside_.fake_frames, nullptr, nullptr); }

 private:
  struct Stack {
    const void* low = nullptr;
    std::size_t bytes = 0;
    void* fake_frames = nullptr;
  };
  Stack inside_;
  Stack outside_;
};

#elif defined(__SANITIZE_THREAD__)

// The switches are inlined, or TSan would see a call begin on one stack and return on the other.
class SanitizedStack {
 public:
  void start(const void* /*low*/, std::size_t /*bytes*/) {
    if (inside_ != nullptr) __tsan_destroy_fiber(inside_);
    inside_ = __tsan_create_fiber(0);
  }
  [[gnu::always_inline]] void entering() {
    outside_ = __tsan_get_current_fiber();
    __tsan_switch_to_fiber(inside_, 0);
  }
  void entered() {}
  [[gnu::always_inline]] void leaving() { __tsan_switch_to_fiber(outside_, 0); }
  void left() {}

 private:
  void* inside_ = nullptr;
  void* outside_ = nullptr;
};

#else

struct SanitizedStack {
  static void start(const void* /*low*/, std::size_t /*bytes*/) {}
  static void entering() {}
  static void entered() {}
  static void leaving() {}
  static void left() {}
};

#endif

}  // namespace tilehost::device
