// A stack of its own for a core, so that it can stop at a wait and go on later.
#pragma once

#include <boost/context/fiber.hpp>
#include <cfenv>
#include <cstddef>
#include <memory>
#include <utility>

#include "tilehost/device/address_space.hpp"
#include "tilehost/device/sanitized_stack.hpp"

namespace tilehost::device {

class Fiber {
 public:
  static constexpr std::size_t kStackBytes = 8 << 20;
  static constexpr std::size_t kGuardBytes = 1 << 20;

  // Stacks start at different offsets, or the tops of all of them would share a few cache sets.
  explicit Fiber(int number)
      : stack_(reserve_addresses(kGuardBytes + kStackBytes, kGuardBytes) + kGuardBytes), skew_(number * 17 * 256) {
    open_pages(stack_, kStackBytes);
  }
  Fiber(const Fiber&) = delete;
  ~Fiber() { discard(); }

  std::byte* stack() const { return stack_; }

  bool is_started() const { return static_cast<bool>(inside_); }

  // `body` runs at the next `resume`, and again at each one that follows its return.
  template <typename Body>
  void start(Body body) {
    sanitized_.start(stack_, kStackBytes);
    inside_ = boost::context::fiber(std::allocator_arg, OwnStack{stack_, kStackBytes - skew_},
                                    [this, body](boost::context::fiber&& caller) -> boost::context::fiber {
                                      sanitized_.entered();
                                      use_default_rounding();
                                      for (outside_ = std::move(caller);; suspend()) body();
                                    });
  }

  void resume() {
    sanitized_.entering();
    inside_ = std::move(inside_).resume();
    sanitized_.left();
  }

  void suspend() {
    sanitized_.leaving();
    outside_ = std::move(outside_).resume();
    sanitized_.entered();
  }

  // Forgets the body without unwinding it.
  void discard() { std::construct_at(&inside_); }

 private:
  // Whatever the host has set. Only on x86 does a fiber keep such modes to itself.
  static void use_default_rounding() {
#ifdef __x86_64__
    std::fesetenv(FE_DFL_ENV);
#endif
  }

  struct OwnStack {
    std::byte* low;
    std::size_t bytes;

    boost::context::stack_context allocate() const {
      boost::context::stack_context context;
      context.size = bytes;
      context.sp = low + bytes;
      return context;
    }
    void deallocate(boost::context::stack_context& /*context*/) const noexcept {}
  };

  std::byte* stack_;
  std::size_t skew_;
  boost::context::fiber inside_;
  boost::context::fiber outside_;
  [[no_unique_address]] SanitizedStack sanitized_;
};

}  // namespace tilehost::device
