// Calling a kernel's `main` from a launch's words.
#pragma once

#include <cstdint>
#include <type_traits>

#include "tilehost/device/kernel.hpp"
#include "tilehost/dialects/tpc/language/types.hpp"

namespace tilehost::tpc {

struct Signature {
  int tensors;
  int words;
};

// The functions that an image exports, by their id in its table.
enum Export : std::uint64_t { kRunExport, kSignatureExport };

template <auto kMain>
struct Main;

// Tensors are numbered in order. Each other parameter takes as many 32-bit words as it needs.
template <typename... Parameters, void (*kMain)(Parameters...)>
struct Main<kMain> {
  static Signature signature() {
    Signature all = {};
    (count<Parameters>(all), ...);
    return all;
  }

  // Inlining everything keeps vectors in registers.
  [[gnu::flatten]] static void run(const void* words) {
    Signature taken = {};
    // Braces evaluate from left to right.
    [[maybe_unused]] const Call call{take<Parameters>(static_cast<const std::uint32_t*>(words), taken)...};
  }

 private:
  struct Call {
    Call(Parameters... arguments) { kMain(arguments...); }
  };

  template <typename T>
  static void count(Signature& so_far) {
    if constexpr (std::is_same_v<T, names::tensor>) {
      ++so_far.tensors;
    } else {
      so_far.words += (sizeof(T) + 3) / 4;
    }
  }

  template <typename T>
  static T take(const std::uint32_t* words, Signature& taken) {
    T value;
    const void* source =
        std::is_same_v<T, names::tensor> ? static_cast<const void*>(&taken.tensors) : words + taken.words;
    __builtin_memcpy(static_cast<void*>(&value), source, sizeof value);
    count<T>(taken);
    return value;
  }
};

}  // namespace tilehost::tpc
