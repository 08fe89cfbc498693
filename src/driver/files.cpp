#include "tilehost/driver/files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "tilehost/driver/error.hpp"

namespace tilehost::driver {
namespace {

[[noreturn]] void fail(const char* action, const Path& path) {
  throw Error(kCompileFailed, fmt::format("cannot {} '{}': {}", action, path.string(), std::strerror(errno)));
}

void write_bytes(const Path& path, std::string_view bytes, int mode) {
  const Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | mode, 0666));
  if (!file) fail("write", path);
  while (!bytes.empty()) {
    const ssize_t written = write(file.number(), bytes.data(), bytes.size());
    if (written < 0) fail("write", path);
    bytes.remove_prefix(written);
  }
}

}  // namespace

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

Descriptor open_for_reading(const Path& path) { return Descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC)); }

std::optional<std::string> read_to_end(const Descriptor& file) {
  struct stat status {};
  if (!file || fstat(file.number(), &status) != 0) return std::nullopt;
  std::string bytes(status.st_size + 256, '\0');
  for (std::size_t size = 0;;) {
    if (size == bytes.size()) bytes.resize(2 * size);
    const ssize_t count = read(file.number(), bytes.data() + size, bytes.size() - size);
    if (count == 0) {
      bytes.resize(size);
      return bytes;
    }
    if (count > 0) size += count;
    if (count < 0 && errno != EINTR) return std::nullopt;
  }
}

std::optional<std::string> try_read_file(const Path& path) { return read_to_end(open_for_reading(path)); }

std::string read_file(const Path& path) {
  auto bytes = try_read_file(path);
  if (!bytes) fail("read", path);
  return std::move(*bytes);
}

void write_file(const Path& path, std::string_view bytes) { write_bytes(path, bytes, O_TRUNC); }

void append_file(const Path& path, std::string_view bytes) { write_bytes(path, bytes, O_APPEND); }

Scratch::Scratch(const Path& parent) {
  std::error_code error;
  Path base = parent.empty() ? std::filesystem::temp_directory_path(error) : parent;
  if (error) base = "/tmp";
  std::string name = (std::filesystem::absolute(base) / kPrefix).string() + "XXXXXX";
  if (mkdtemp(name.data()) == nullptr) fail("make a folder in", base);
  path_ = name;
  lock_ = open_for_reading(path_);
  flock(lock_.number(), LOCK_EX);
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace tilehost::driver
