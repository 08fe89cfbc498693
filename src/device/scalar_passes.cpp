#include "tilehost/device/scalar_passes.hpp"

#ifdef __x86_64__
#include <asm/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>
#endif

#include <algorithm>
#include <vector>

namespace tilehost::device {

constexpr std::int32_t kCredit = 4096;

struct ScalarPasses::Storage {
  PassTable table = {};
  std::vector<Pass*> granted;

  // Not in the thread's own storage, of which a library that is loaded late has little. It is never freed, as a static
  // destructor may launch.
  static Storage& of_this_thread() {
    [[gnu::tls_model("initial-exec")]] static __thread Storage* storage;
    if (storage == nullptr) [[unlikely]] {
      storage = new Storage();
      std::ranges::fill(storage->table.credits, kCredit);
#ifdef __x86_64__
      syscall(SYS_arch_prctl, ARCH_SET_GS, &storage->table);
#endif
    }
    return *storage;
  }
};

PassTable ScalarPasses::none_;

void ScalarPasses::begin_turn() {
  table_ = &Storage::of_this_thread().table;
  end();
}

void ScalarPasses::end() {
  std::vector<Pass*>& granted = Storage::of_this_thread().granted;
  for (Pass* pass : granted) *pass = {};
  granted.clear();
}

void ScalarPasses::grant(const void* caller, std::span<const std::byte> memory, std::size_t bytes) {
  if (memory.size() < bytes) return;
  const std::uintptr_t site = reinterpret_cast<std::uintptr_t>(caller) - 1;
  Pass& pass = table_->passes[site < PassTable::kNumbered ? site : place_of(caller)];
  if (pass.caller == nullptr) Storage::of_this_thread().granted.push_back(&pass);
  pass = {reinterpret_cast<std::uintptr_t>(memory.data()), memory.size() - bytes + 1, caller};
}

bool ScalarPasses::renew_credit(const void* address) {
  credit_of(address) = kCredit;
  return !Storage::of_this_thread().granted.empty();
}

}  // namespace tilehost::device
