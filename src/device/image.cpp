#include "tilehost/device/image.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <fstream>
#include <string>

#include "tilehost/device/finding.hpp"

namespace tilehost::device {
namespace {

[[noreturn]] void fail_loading(const char* reason) {
  fail_constraint(fmt::format("cannot load the kernel's code: {}", reason));
}

int file_holding(std::string_view bytes) {
  const int descriptor = memory_file(bytes);
  if (descriptor < 0) fail_loading(std::strerror(errno));
  return descriptor;
}

}  // namespace

int memory_file(std::string_view bytes) {
  const int descriptor = memfd_create("tilehost-image", MFD_CLOEXEC);
  while (descriptor >= 0 && !bytes.empty()) {
    const ssize_t written = write(descriptor, bytes.data(), bytes.size());
    if (written < 0) {
      close(descriptor);
      return -1;
    }
    bytes.remove_prefix(written);
  }
  return descriptor;
}

// The loader takes equal names for one library, so each copy spells the same path in its own way. The path has the
// process id because a debugger would read "self" as itself.
void* open_library(int descriptor, std::size_t copy) {
  std::string path = fmt::format("/proc/{}/fd/", getpid());
  for (; copy != 0; copy >>= 1) path += (copy & 1) != 0 ? "./" : "/";
  return dlopen((path + std::to_string(descriptor)).c_str(), RTLD_NOW | RTLD_LOCAL);
}

bool under_debugger() {
  static const bool traced = [] {
    std::ifstream status("/proc/self/status");
    for (std::string line; std::getline(status, line);) {
      if (line.starts_with("TracerPid:")) return !line.ends_with("\t0");
    }
    return false;
  }();
  return traced;
}

KernelCode Image::kernel(const char* table, std::uint64_t id, std::size_t copy) {
  if (!segments_.has_mutable_data) copy = 0;
  if (copy >= copies_.size()) copies_.resize(copy + 1);
  if (copies_[copy] == nullptr) copies_[copy] = load(copy);
  const auto* entry = static_cast<const KernelEntry*>(dlsym(copies_[copy], table));
  if (entry == nullptr) return nullptr;
  while (entry->code != nullptr && entry->id != id) ++entry;
  return entry->code;
}

void* Image::load(std::size_t copy) {
  if (descriptor_ < 0) descriptor_ = file_holding(file_);
  // The loader also takes equal inodes for one library. A further copy is a new file that stands in at the image's
  // descriptor while it loads, so an image holds one descriptor and one set of debug information.
  int whole = -1;
  if (copy != 0) {
    whole = fcntl(descriptor_, F_DUPFD_CLOEXEC, 0);
    const int fresh = file_holding(under_debugger() ? file_ : file_.substr(0, segments_.mapped_bytes));
    if (whole < 0 || dup3(fresh, descriptor_, O_CLOEXEC) < 0) fail_loading(std::strerror(errno));
    close(fresh);
  }
  void* library = open_library(descriptor_, copy);
  if (whole >= 0) {
    dup3(whole, descriptor_, O_CLOEXEC);
    close(whole);
  }
  if (library == nullptr) fail_loading(dlerror());
  return library;
}

}  // namespace tilehost::device
