#include "tilehost/device/scalar_passes.hpp"

#include <algorithm>
#include <vector>

namespace tilehost::device {

struct ScalarPasses::Storage {
  alignas(64) Pass table[kPlaces];
  std::vector<Pass*> granted;
};

ScalarPasses::Pass ScalarPasses::none_[kPlaces];

int ScalarPasses::grant(const void* caller, std::span<const std::byte> memory, std::size_t bytes) {
  if (memory.size() < bytes) return 0;
  // Not in the thread's own storage, of which a library that is loaded late has little.
  // It is never freed, as a static destructor may launch.
  thread_local auto* const storage = new Storage();
  if (table_ == none_) {
    for (Pass* pass : storage->granted) *pass = {};
    storage->granted.clear();
    table_ = storage->table;
  }
  Pass& pass = table_[place_of(caller)];
  if (pass.caller == nullptr) storage->granted.push_back(&pass);
  const int admitted = pass.caller == caller ? kCredit - static_cast<int>(std::max<std::int64_t>(pass.credit, 0)) : 0;
  pass = {caller, reinterpret_cast<std::uintptr_t>(memory.data()), memory.size() - bytes, kCredit};
  return admitted;
}

}  // namespace tilehost::device
