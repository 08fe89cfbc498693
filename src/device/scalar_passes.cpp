#include "tilehost/device/scalar_passes.hpp"

#ifdef __x86_64__
#include <asm/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>
#endif

#include <algorithm>
#include <vector>

#include "tilehost/device/running.hpp"
#include "tilehost/engine/per_thread.hpp"

namespace tilehost::device {

constexpr std::int32_t kCredit = 4096;

struct ScalarPasses::Storage {
  PassTable table = {};
  std::vector<Pass*> granted;

  Storage() {
    std::ranges::fill(table.credits, kCredit);
#ifdef __x86_64__
    syscall(SYS_arch_prctl, ARCH_SET_GS, &table);
#endif
  }
};

PassTable ScalarPasses::none_;

void ScalarPasses::begin_turn() {
  table_ = &engine::of_this_thread<Storage>().table;
  end();
}

void ScalarPasses::end() {
  std::vector<Pass*>& granted = engine::of_this_thread<Storage>().granted;
  for (Pass* pass : granted) *pass = {};
  granted.clear();
}

void ScalarPasses::grant(const void* caller, std::span<const std::byte> memory, std::size_t bytes) {
  if (memory.size() < bytes) return;
  const std::uintptr_t site = reinterpret_cast<std::uintptr_t>(caller) - 1;
  Pass& pass = table_->passes[site < PassTable::kNumbered ? site : place_of(caller)];
  if (pass.caller == nullptr) engine::of_this_thread<Storage>().granted.push_back(&pass);
  pass = {reinterpret_cast<std::uintptr_t>(memory.data()), memory.size() - bytes + 1, caller};
}

void ScalarPasses::renew_all_credit() { std::ranges::fill(table_->credits, kCredit); }

bool ScalarPasses::renew_credit(const void* address) {
  credit_of(address) = kCredit;
  return running.journal != nullptr || !engine::of_this_thread<Storage>().granted.empty();
}

}  // namespace tilehost::device
