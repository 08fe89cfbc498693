// A stack of its own for a core, so that it can stop at a wait and go on later.
#pragma once

#include <boost/context/fiber.hpp>
#include <cstddef>
#include <utility>

#include "tilehost/device/address_space.hpp"

namespace tilehost::device {

class Fiber {
 public:
  static constexpr std::size_t kStackBytes = 8 << 20;
  static constexpr std::size_t kGuardBytes = 1 << 20;

  Fiber() : stack_(reserve_addresses(kGuardBytes + kStackBytes, kGuardBytes) + kGuardBytes) {
    open_pages(stack_, kStackBytes);
  }

  std::byte* stack() const { return stack_; }

  // `body` starts at the next `resume`.
  template <typename Body>
  void start(Body body) {
    inside_ = boost::context::fiber(std::allocator_arg, OwnStack{stack_}, [this, body](boost::context::fiber&& caller) {
      outside_ = std::move(caller);
      body();
      return std::move(outside_);
    });
  }

  void resume() { inside_ = std::move(inside_).resume(); }
  void suspend() { outside_ = std::move(outside_).resume(); }

 private:
  struct OwnStack {
    std::byte* low;

    boost::context::stack_context allocate() const {
      boost::context::stack_context context;
      context.size = kStackBytes;
      context.sp = low + kStackBytes;
      return context;
    }
    void deallocate(boost::context::stack_context& /*context*/) const noexcept {}
  };

  std::byte* stack_;
  boost::context::fiber inside_;
  boost::context::fiber outside_;
};

}  // namespace tilehost::device
