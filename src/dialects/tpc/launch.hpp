// Launching a TPC-C kernel over an index space. Programs include it as <tilehost/tpc.hpp>. C++17.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <optional>
#include <string_view>
#include <type_traits>
#include <vector>

namespace tilehost::tpc {

// Dimension 0 first. Those left out have size 1.
struct Sizes {
  std::array<std::uint32_t, 5> dims = {1, 1, 1, 1, 1};
  int rank = 0;

  Sizes() = default;
  Sizes(std::initializer_list<std::int64_t> sizes);
};

// Along one dimension of a tensor, member i of index-space dimension `index_dim` touches a i + start to a i + end.
struct Reach {
  int index_dim;
  double a;
  double start;
  double end;
};

// Memory that the caller owns. Dimension 0 is contiguous.
struct Tensor {
  void* data;
  int element_bytes;
  Sizes sizes;                                       // Coordinates beyond its rank are ignored.
  std::array<std::uint32_t, 5> strides;              // In elements.
  std::uint32_t pad = 0;                             // What a load outside gives, repeated to fill the word.
  std::array<std::optional<Reach>, 5> pattern = {};  // The checker holds the kernel to the dimensions given.

  // Dense.
  Tensor(const void* data, int element_bytes, const Sizes& sizes);
  template <typename T>
  Tensor(const T* data, const Sizes& sizes) : Tensor(data, sizeof(T), sizes) {}
};

struct Program;

// Each call throws std::invalid_argument for a request that cannot be met.
class Kernel {
 public:
  // The kernel linked into this program from the file `name`.c.
  static Kernel named(std::string_view name);
  // From the bytes of an object file that `tilehost-c++ -c` made of a kernel.
  static Kernel from_object(const void* bytes, std::size_t size);

  // Returns when every core has finished. `words` are the scalar parameters, each padded to 32 bits.
  void launch(const Sizes& index_space, const std::vector<Tensor>& tensors,
              const std::vector<std::uint32_t>& words = {}) const;

  explicit Kernel(Program& program) : program_(&program) {}

 private:
  Program* program_;
};

// Scalar parameters as words.
template <typename... Scalars>
std::vector<std::uint32_t> words_of(const Scalars&... scalars) {
  static_assert(((!std::is_arithmetic_v<Scalars> || sizeof(Scalars) <= 4) && ...), "TPC-C has no 64-bit scalars");
  std::vector<std::uint32_t> words;
  const auto append = [&words](const auto& scalar) {
    const std::size_t first = words.size();
    words.resize(first + (sizeof scalar + 3) / 4);
    std::memcpy(&words[first], &scalar, sizeof scalar);
  };
  (append(scalars), ...);
  return words;
}

}  // namespace tilehost::tpc
