// The host's side of a launch. The driver replaces the body of each kernel in host code with `launch_kernel`, and
// turns `kernel<<<grid>>>(arguments)` into `(PendingLaunch(grid), kernel(arguments))`. So a launch is an ordinary
// call: overloads, deduction, default arguments and kernels in other files all work.
//
// Kernels include this, so it stays C++17 and small.
#pragma once

#include <cstddef>
#include <cstdint>

namespace tilehost::device {

using KernelCode = void (*)();

// The driver writes these three in assembly (driver/assembly.cpp).

// A shared object of device code.
struct EmbeddedFile {
  const char* begin;
  const char* end;
  void* loaded;  // The loader's.
};

// Where a source file's kernels are.
struct EmbeddedImages {
  const char* chip;
  const char* table;   // The symbol of an array of KernelEntry in each image, which ends with null code.
  EmbeddedFile* cube;  // Null if none of the kernels runs on this kind of core.
  EmbeddedFile* vector;
  std::int32_t cube_cores;  // Per block, for kernels that do not say.
  std::int32_t vector_cores;
  void* loaded;  // The loader's.
};

struct KernelEntry {
  std::uint64_t id;
  KernelCode code;
};

// What host code and every image agree to call one kernel: 62 bits of a hash of its full signature.
constexpr std::uint64_t kernel_id(const char* signature) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (; *signature != 0; ++signature) hash = (hash ^ static_cast<unsigned char>(*signature)) * 0x100000001b3;
  return hash >> 2;
}

struct KernelStub {
  EmbeddedImages* images;
  std::uint64_t id;
  const char* name;
  int cube_cores;  // Per block; both 0 for the file's default.
  int vector_cores;
};

// Holds the grid from the start of a launch expression until its kernel is called.
class PendingLaunch {
 public:
  PendingLaunch(std::int64_t blocks, std::uint32_t stream);
  PendingLaunch(const PendingLaunch&) = delete;
  PendingLaunch& operator=(const PendingLaunch&) = delete;
  ~PendingLaunch();

  // Runs the innermost pending launch. Each core does `invoke(call, its own copy of the kernel)`.
  static void run(const KernelStub& stub, void (*invoke)(const void* call, KernelCode code), const void* call);

 private:
  std::int64_t blocks_;
  std::uint32_t stream_;
  PendingLaunch* outer_;
};

template <typename... Parameters>
void launch_kernel(const KernelStub& stub, Parameters&... arguments) {
  const auto call = [&](KernelCode code) {
    reinterpret_cast<void (*)(Parameters...)>(code)(static_cast<Parameters>(arguments)...);
  };
  const auto invoke = [](const void* self, KernelCode code) { (*static_cast<decltype(call)*>(self))(code); };
  PendingLaunch::run(stub, invoke, &call);
}

// Called at start-up. Under a debugger it loads the images, so that breakpoints find their lines before `main`.
bool announce_images(EmbeddedImages& images);

}  // namespace tilehost::device

// The driver defines this in each object file, as a local symbol.
extern "C" [[gnu::visibility("hidden")]] tilehost::device::EmbeddedImages tilehost_embedded_images;
