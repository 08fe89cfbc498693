#include "tilehost/device/kernel.hpp"

#include <fmt/core.h>

#include <array>
#include <exception>
#include <mutex>
#include <string>
#include <unordered_map>
#include <vector>

#include "tilehost/device/attempt.hpp"
#include "tilehost/device/core.hpp"
#include "tilehost/device/finding.hpp"
#include "tilehost/device/image.hpp"
#include "tilehost/device/launch.hpp"

namespace tilehost::device {
namespace {

constexpr std::size_t kCoreKinds = 3;

thread_local PendingLaunch* innermost_launch = nullptr;

// Guards the loaded images of every source file.
std::mutex loading;

// One kernel's code on each core that has run it.
struct Kernel {
  std::string name;
  std::array<std::vector<KernelCode>, kCoreKinds> code;
};

struct LoadedImages {
  const Chip* chip;
  const char* table;
  Image* cube;
  Image* vector;
  std::unordered_map<std::uint64_t, Kernel> kernels;
};

// Like the code itself, these last as long as the process.
Image* image_of(EmbeddedFile* file) {
  if (file == nullptr) return nullptr;
  if (file->loaded == nullptr) file->loaded = new Image({file->begin, file->end});
  return static_cast<Image*>(file->loaded);
}

LoadedImages& loaded(EmbeddedImages& images) {
  if (images.loaded == nullptr) {
    const Chip* chip = find_chip(images.chip);
    if (chip == nullptr) fail_constraint(fmt::format("this library has no chip named '{}'", images.chip));
    images.loaded = new LoadedImages{chip, images.table, image_of(images.cube), image_of(images.vector), {}};
  }
  return *static_cast<LoadedImages*>(images.loaded);
}

class KernelProgram final : public Program {
 public:
  KernelProgram(LoadedImages& images, std::uint64_t id, Kernel& kernel, void (*invoke)(const void*, KernelCode),
                const void* call)
      : images_(images), id_(id), kernel_(kernel), invoke_(invoke), call_(call) {}

  Entry entry(CoreKind kind, int number) const override {
    const std::lock_guard lock(loading);
    auto& code = kernel_.code[index_of(kind)];
    if (code.empty()) code.resize(images_.chip->cube_cores + images_.chip->vector_cores);
    if (code[number] == nullptr) code[number] = find(kind, number);
    return enter;
  }

 private:
  static void enter(const void* arguments) {
    const auto& self = *static_cast<const KernelProgram*>(arguments);
    const Core& core = Core::current();
    const CoreKind kind = core.kind();
    self.invoke_(self.call_, self.kernel_.code[index_of(kind)][core.index() - core.launch_cores(kind).first]);
  }

  KernelCode find(CoreKind kind, int number) const {
    const bool cube = kind == CoreKind::kCube;
    Image* image = cube ? images_.cube : images_.vector;
    // Where one image serves both kinds, the cube cores' copies come after the vector cores'.
    const int first = cube && images_.cube == images_.vector ? images_.chip->vector_cores : 0;
    const KernelCode code = image == nullptr ? nullptr : image->kernel(images_.table, id_, first + number);
    if (code == nullptr) {
      fail_constraint(
          fmt::format("kernel '{}' runs on a {}, but was not compiled for one", kernel_.name, name_of(kind)));
    }
    return code;
  }

  LoadedImages& images_;
  std::uint64_t id_;
  Kernel& kernel_;
  void (*invoke_)(const void*, KernelCode);
  const void* call_;
};

}  // namespace

PendingLaunch::PendingLaunch(std::int64_t blocks, std::uint32_t stream)
    : blocks_(blocks), stream_(stream), outer_(innermost_launch) {
  innermost_launch = this;
}

PendingLaunch::~PendingLaunch() {
  if (innermost_launch != this) return;
  innermost_launch = outer_;
  if (std::uncaught_exceptions() != 0) return;
  try {
    fail_constraint("the function launched with <<<>>> is not a __global__ kernel");
  } catch (const Abandoned&) {  // A destructor may not throw. The attempt stays abandoned.
  }
}

void PendingLaunch::run(const KernelStub& stub, void (*invoke)(const void*, KernelCode), const void* call) {
  const PendingLaunch* pending = innermost_launch;
  if (pending == nullptr)
    fail_constraint(fmt::format("kernel '{}' is called from host code without <<<>>>", stub.name));
  innermost_launch = pending->outer_;

  std::unique_lock lock(loading);
  LoadedImages& images = loaded(*stub.images);
  Kernel& kernel = images.kernels[stub.id];
  if (kernel.name.empty()) kernel.name = stub.name;
  lock.unlock();

  const KernelProgram program(images, stub.id, kernel, invoke, call);
  const bool declared = stub.cube_cores + stub.vector_cores > 0;
  device::run(Launch{.name = kernel.name.c_str(),
                     .chip = images.chip,
                     .shape = declared ? BlockShape{stub.cube_cores, stub.vector_cores}
                                       : BlockShape{stub.images->cube_cores, stub.images->vector_cores},
                     .blocks = pending->blocks_,
                     .stream = pending->stream_,
                     .program = &program,
                     .arguments = &program,
                     .argument_bytes = sizeof program,
                     .late_copies = !under_debugger()});
}

bool announce_images(EmbeddedImages& images) {
  if (!under_debugger()) return false;
  const std::lock_guard lock(loading);
  for (Image* image : {loaded(images).cube, loaded(images).vector}) {
    if (image != nullptr) image->kernel(images.table, 0, 0);
  }
  return true;
}

}  // namespace tilehost::device
