// Whole files and scratch folders.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace tilehost::driver {

using Path = std::filesystem::path;

class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  explicit operator bool() const { return number_ >= 0; }
  int number() const { return number_; }

 private:
  int number_;
};

Descriptor open_for_reading(const Path& path);
// Nothing if it cannot be read.
std::optional<std::string> read_to_end(const Descriptor& file);
std::optional<std::string> try_read_file(const Path& path);

// These throw an Error that names the file and the cause.
std::string read_file(const Path& path);
void write_file(const Path& path, std::string_view bytes);
void append_file(const Path& path, std::string_view bytes);

// A new folder that is removed with this object. It is locked meanwhile, so one that a killed process left behind
// can be told from one in use.
class Scratch {
 public:
  static constexpr std::string_view kPrefix = "tilehost-scratch-";

  // Under the system's temporary folder if there is no `parent`.
  explicit Scratch(const Path& parent = {});
  Scratch(const Scratch&) = delete;
  ~Scratch();

  Path operator/(const Path& name) const { return path_ / name; }

 private:
  Path path_;
  Descriptor lock_;
};

}  // namespace tilehost::driver
