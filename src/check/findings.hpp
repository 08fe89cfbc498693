// Remembers what has been reported, so that a fault in a hot loop is put into words only once.
#pragma once

#include <mutex>
#include <set>
#include <string_view>
#include <tuple>

#include "tilehost/device/finding.hpp"

namespace tilehost::check {

class Findings {
 public:
  // An instruction's name, and where it is.
  using Culprit = std::pair<const void*, device::Site>;
  struct Key {
    std::string_view rule;  // A string literal.
    Culprit first;
    Culprit second = {};
  };

  bool is_new(const Key& key) {
    const std::lock_guard lock(mutex_);
    return seen_.insert({key.first, key.second, key.rule}).second;
  }

  bool has(const Key& key) {
    const std::lock_guard lock(mutex_);
    return seen_.contains({key.first, key.second, key.rule});
  }

 private:
  std::mutex mutex_;
  std::set<std::tuple<Culprit, Culprit, std::string_view>> seen_;
};

}  // namespace tilehost::check
