// Compiled programs, kept between runs. An entry is one file, put in place by one rename: the executable, followed by
// its fingerprint and a digest of both. So a killed compile leaves no entry, and a damaged one is never run.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "tilehost/driver/files.hpp"
#include "tilehost/driver/fingerprint.hpp"

namespace tilehost::driver {

class Cache {
 public:
  struct Entry {
    Path file;
    std::uintmax_t bytes;
    std::filesystem::file_time_type last_used;
  };

  // TILEHOST_CACHE and TILEHOST_CACHE_LIMIT, or their defaults.
  static Cache from_environment();
  Cache(Path folder, std::uintmax_t limit) : folder_(std::move(folder)), limit_(limit) {}

  const Path& folder() const { return folder_; }
  std::uintmax_t limit() const { return limit_; }

  // The open program, if it is whole and its fingerprint holds.
  Descriptor find(const std::string& key) const;

  // Waits until no other process is compiling this key. Invalid if the cache cannot be written.
  Descriptor lock(const std::string& key) const;
  // Moves `program`, which is in a Scratch under `folder()`, into the cache, and makes room for it.
  void store(const std::string& key, const Path& program, const Fingerprint& fingerprint,
             const std::string& label) const;

  // Most recently used first.
  std::vector<Entry> entries() const;
  // What `store` was told that the entry is.
  static std::string label_of(const Entry& entry);
  // Removes only what this class made.
  void clear() const { trim(0, {}); }

 private:
  void trim(std::uintmax_t limit, const Path& keep) const;

  Path folder_;
  std::uintmax_t limit_;
};

}  // namespace tilehost::driver
