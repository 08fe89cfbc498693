// An array of zeros whose pages take memory only once they are touched.
#pragma once

#include <cstdlib>
#include <memory>
#include <new>

namespace tilehost::check {

struct FreeZeroed {
  void operator()(void* memory) const { std::free(memory); }
};

template <typename T>
using Zeroed = std::unique_ptr<T[], FreeZeroed>;

template <typename T>
Zeroed<T> make_zeroed(std::size_t count) {
  Zeroed<T> array(static_cast<T*>(std::calloc(count, sizeof(T))));
  if (array == nullptr) throw std::bad_alloc();
  return array;
}

}  // namespace tilehost::check
