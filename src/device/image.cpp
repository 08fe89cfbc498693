#include "tilehost/device/image.hpp"

#include <dlfcn.h>
#include <elf.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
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

template <typename T>
T read_at(std::string_view file, std::size_t offset) {
  T value;
  std::memcpy(&value, file.data() + offset, sizeof value);
  return value;
}

int memory_file(std::string_view bytes) {
  const int descriptor = memfd_create("tilehost-image", MFD_CLOEXEC);
  if (descriptor < 0) fail_loading(std::strerror(errno));
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor, bytes.data(), bytes.size());
    if (written < 0) fail_loading(std::strerror(errno));
    bytes.remove_prefix(written);
  }
  return descriptor;
}

// The loader takes equal names for one library, so each copy spells the same path in its own way. The path has the
// process id because a debugger would read "self" as itself.
std::string path_for_copy(int descriptor, std::size_t copy) {
  std::string path = fmt::format("/proc/{}/fd/", getpid());
  for (; copy != 0; copy >>= 1) path += (copy & 1) != 0 ? "./" : "/";
  return path + std::to_string(descriptor);
}

}  // namespace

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

Image::Image(std::string_view file) : file_(file) {
  const auto header = read_at<Elf64_Ehdr>(file, 0);
  std::uint64_t writable_end = 0;
  std::uint64_t read_only_end = 0;
  for (std::size_t i = 0; i < header.e_phnum; ++i) {
    const auto segment = read_at<Elf64_Phdr>(file, header.e_phoff + i * header.e_phentsize);
    const std::uint64_t end = segment.p_vaddr + segment.p_memsz;
    if (segment.p_type == PT_GNU_RELRO) read_only_end = end;
    if (segment.p_type != PT_LOAD) continue;
    mapped_bytes_ = std::max(mapped_bytes_, segment.p_offset + segment.p_filesz);
    if ((segment.p_flags & PF_W) != 0) writable_end = std::max(writable_end, end);
  }
  has_mutable_data_ = writable_end > read_only_end;
}

KernelCode Image::kernel(const char* table, std::uint64_t id, std::size_t copy) {
  if (!has_mutable_data_) copy = 0;
  if (copy >= copies_.size()) copies_.resize(copy + 1);
  if (copies_[copy] == nullptr) copies_[copy] = load(copy);
  const auto* entry = static_cast<const KernelEntry*>(dlsym(copies_[copy], table));
  if (entry == nullptr) return nullptr;
  while (entry->code != nullptr && entry->id != id) ++entry;
  return entry->code;
}

void* Image::load(std::size_t copy) {
  if (descriptor_ < 0) descriptor_ = memory_file(file_);
  // The loader also takes equal inodes for one library. A further copy is a new file that stands in at the image's
  // descriptor while it loads, so an image holds one descriptor and one set of debug information.
  int whole = -1;
  if (copy != 0) {
    whole = fcntl(descriptor_, F_DUPFD_CLOEXEC, 0);
    const int fresh = memory_file(under_debugger() ? file_ : file_.substr(0, mapped_bytes_));
    if (whole < 0 || dup3(fresh, descriptor_, O_CLOEXEC) < 0) fail_loading(std::strerror(errno));
    close(fresh);
  }
  void* library = dlopen(path_for_copy(descriptor_, copy).c_str(), RTLD_NOW | RTLD_LOCAL);
  if (whole >= 0) {
    dup3(whole, descriptor_, O_CLOEXEC);
    close(whole);
  }
  if (library == nullptr) fail_loading(dlerror());
  return library;
}

}  // namespace tilehost::device
