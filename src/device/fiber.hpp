// A stack of its own for a core, so that it can stop at a wait and go on later.
#pragma once

#include <boost/context/fiber.hpp>
#include <cstddef>
#include <memory>
#include <utility>

#include "tilehost/device/address_space.hpp"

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

  std::byte* stack() const { return stack_; }

  bool is_started() const { return static_cast<bool>(inside_); }

  // `body` starts at the next `resume`.
  template <typename Body>
  void start(Body body) {
    inside_ = boost::context::fiber(std::allocator_arg, OwnStack{stack_, kStackBytes - skew_},
                                    [this, body](boost::context::fiber&& caller) {
                                      outside_ = std::move(caller);
                                      body();
                                      return std::move(outside_);
                                    });
  }

  void resume() { inside_ = std::move(inside_).resume(); }
  void suspend() { outside_ = std::move(outside_).resume(); }
  // Forgets a suspended body without unwinding it.
  void discard() { std::construct_at(&inside_); }

 private:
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
};

}  // namespace tilehost::device
