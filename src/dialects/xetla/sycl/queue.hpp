// The part of SYCL's host interface that XeTLA programs use. Every command has finished when its call returns.
#pragma once

// Programs count on SYCL for these.
#include <unistd.h>

#include <cassert>
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <exception>
#include <functional>
#include <iostream>
#include <string>
#include <vector>

#include "tilehost/dialects/xetla/sycl/ranges.hpp"
#include "tilehost/dialects/xetla/sycl/scalars.hpp"

namespace sycl {

class exception : public std::exception {
 public:
  explicit exception(const char* literal) : text_(literal) {}
  const char* what() const noexcept override { return text_; }

 private:
  const char* text_;
};

namespace info {
namespace device {
struct name {};
}  // namespace device
namespace queue {
struct context {};
struct device {};
}  // namespace queue
namespace event_profiling {
struct command_start {};
struct command_end {};
}  // namespace event_profiling
}  // namespace info

namespace property::queue {
struct enable_profiling {};
struct in_order {};
}  // namespace property::queue

struct property_list {
  template <typename... Properties>
  property_list(Properties... /*always in force*/) {}
};

struct context {};

struct device {
  template <typename Query>
  std::string get_info() const {
    static_assert(std::is_same_v<Query, info::device::name>, "device::get_info: only name is implemented");
    return "tilehost xe";
  }
};

// Kernels are compiled with the program, so bundles hold nothing.
enum class bundle_state { input, object, executable };
struct kernel_id {};
template <bundle_state>
struct kernel_bundle {};

template <typename Name>
kernel_id get_kernel_id() {
  return {};
}
template <bundle_state kState>
kernel_bundle<kState> get_kernel_bundle(const context&, const std::vector<kernel_id>& = {}) {
  return {};
}
inline kernel_bundle<bundle_state::executable> build(const kernel_bundle<bundle_state::input>&) { return {}; }

class event {
 public:
  void wait() const {}
  void wait_and_throw() const {}

  template <typename Query>
  std::uint64_t get_profiling_info() const {
    constexpr bool kStart = std::is_same_v<Query, info::event_profiling::command_start>;
    static_assert(kStart || std::is_same_v<Query, info::event_profiling::command_end>,
                  "get_profiling_info: only command_start and command_end are implemented");
    return kStart ? start_ : end_;
  }

 private:
  friend class queue;

  static std::uint64_t now() {
    return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
  }

  std::uint64_t start_ = 0;
  std::uint64_t end_ = 0;
};

class handler {
 public:
  void use_kernel_bundle(const kernel_bundle<bundle_state::executable>&) {}
  void depends_on(const event&) {}
  void memcpy(void* to, const void* from, std::size_t bytes) { tilehost::xetla::copy_memory(to, from, bytes); }
  void memset(void* to, int value, std::size_t bytes) { tilehost::xetla::fill_memory(to, value, bytes); }

  template <typename Name = void, int kDims, typename Kernel>
  void parallel_for(nd_range<kDims> space, const Kernel& kernel) {
    const range<kDims> global = space.get_global_range();
    const range<kDims> local = space.get_local_range();
    if (local.size() == 0 || local.size() > tilehost::xetla::kMaxSubGroups) {
      throw exception("parallel_for: a work-group has 1 to 32 work-items");
    }
    tilehost::xetla::Grid grid = {{1, 1, 1}, {1, 1, 1}};
    for (int dim = 0; dim < kDims; ++dim) {
      if (global[dim] % local[dim] != 0)
        throw exception("parallel_for: the local range does not divide the global one");
      grid.groups[dim] = global[dim] / local[dim];
      grid.sub_groups[dim] = local[dim];
    }
    const auto run = [](const void* closure, const tilehost::xetla::Position& position) {
      (*static_cast<const Kernel*>(closure))(nd_item<kDims>(position));
    };
    tilehost::xetla::run_grid(grid, run, &kernel);
  }
};

class queue {
 public:
  queue() = default;
  explicit queue(const property_list&) {}
  explicit queue(const device&, const property_list& = {}) {}

  context get_context() const { return {}; }
  device get_device() const { return {}; }
  template <typename Query>
  auto get_info() const {
    constexpr bool kContext = std::is_same_v<Query, info::queue::context>;
    static_assert(kContext || std::is_same_v<Query, info::queue::device>,
                  "queue::get_info: only context and device are implemented");
    return std::conditional_t<kContext, context, device>();
  }

  template <typename CommandGroup>
  event submit(CommandGroup&& commands) {
    handler commands_handler;
    event done;
    done.start_ = event::now();
    commands(commands_handler);
    done.end_ = event::now();
    return done;
  }

  template <typename Name = void, int kDims, typename Kernel>
  event parallel_for(nd_range<kDims> space, const Kernel& kernel) {
    return submit([&](handler& commands) { commands.parallel_for(space, kernel); });
  }
  event memcpy(void* to, const void* from, std::size_t bytes) {
    return submit([&](handler& commands) { commands.memcpy(to, from, bytes); });
  }
  event memset(void* to, int value, std::size_t bytes) {
    return submit([&](handler& commands) { commands.memset(to, value, bytes); });
  }

  void wait() const {}
  void wait_and_throw() const {}
};

// The three kinds of memory are one. Each call takes a count of T, or of bytes, and then a queue or a context.
#define TILEHOST_SYCL_ALLOCATORS(kind)                                                                             \
  template <typename T = void, typename... Owner>                                                                  \
  T* aligned_alloc_##kind(std::size_t alignment, std::size_t count, const Owner&...) {                             \
    constexpr std::size_t kSize = sizeof(std::conditional_t<std::is_void_v<T>, char, T>);                          \
    return count > SIZE_MAX / kSize ? nullptr                                                                      \
                                    : static_cast<T*>(tilehost::xetla::allocate_memory(alignment, count * kSize)); \
  }                                                                                                                \
  template <typename T = void, typename... Owner>                                                                  \
  T* malloc_##kind(std::size_t count, const Owner&...) {                                                           \
    return aligned_alloc_##kind<T>(0, count);                                                                      \
  }
TILEHOST_SYCL_ALLOCATORS(device)
TILEHOST_SYCL_ALLOCATORS(host)
TILEHOST_SYCL_ALLOCATORS(shared)
#undef TILEHOST_SYCL_ALLOCATORS

inline void free(void* base, const context&) { tilehost::xetla::free_memory(base); }
inline void free(void* base, const queue&) { tilehost::xetla::free_memory(base); }

}  // namespace sycl

namespace cl {
namespace sycl = ::sycl;
}  // namespace cl
