#include "tilehost/driver/hook_calls.hpp"

#include <fmt/core.h>

#include <cstddef>

#include "tilehost/device/running.hpp"

namespace tilehost::driver {
namespace {

constexpr std::string_view kTheirs = "__tsan_";

// As GCC writes it for x86-64. Other calls stay plain.
bool calls_sized_hook(std::string_view before, std::string_view rest) {
  return before == "\tcall\t*" && rest.ends_with("@GOTPCREL(%rip)\n") &&
         (rest.starts_with("read") || rest.starts_with("write")) && rest.find("_range") == std::string_view::npos;
}

}  // namespace

// A call takes several times as long as the test that usually ends it, so `ScalarPasses::admit` is spelled out before
// each. The compiler expects a call there, and so keeps nothing in these registers.
std::string hook_definitions() {
  using device::ScalarPasses;
  static_assert(sizeof(ScalarPasses::Pass) == 8 * ScalarPasses::kBytesApart);
  return fmt::format(R"(
  .macro tilehost_call_unless_admitted hook
  movq _ZN8tilehost6device7runningE@gottpoff(%rip), %rax
  leaq .Ltilehost_admitted\@(%rip), %rsi
  movl %esi, %edx
  movq %fs:{}(%rax), %rax
  andl ${}, %edx
  leaq (%rax,%rdx,8), %rax
  cmpq %rsi, {}(%rax)
  jne .Ltilehost_ask\@
  movq %rdi, %rdx
  subq {}(%rax), %rdx
  cmpq {}(%rax), %rdx
  ja .Ltilehost_ask\@
  decq {}(%rax)
  jg .Ltilehost_admitted\@
.Ltilehost_ask\@:
  call *\hook@GOTPCREL(%rip)
.Ltilehost_admitted\@:
  .endm
)",
                     offsetof(device::Running, passes), (ScalarPasses::kPlaces - 1) * ScalarPasses::kBytesApart,
                     offsetof(ScalarPasses::Pass, caller), offsetof(ScalarPasses::Pass, first),
                     offsetof(ScalarPasses::Pass, last_offset), offsetof(ScalarPasses::Pass, credit));
}

// Under their own names, the calls would reach a real ThreadSanitizer if the host code has one.
void append_with_our_hooks(std::string_view line, std::string& out) {
  const std::size_t at = line.find(kTheirs);
  if (at == std::string_view::npos || line.find('"') != std::string_view::npos) {
    out += line;
    return;
  }
  const std::string_view before = line.substr(0, at);
  const std::string_view rest = line.substr(at + kTheirs.size());
  if (calls_sized_hook(before, rest)) {
    out += fmt::format("\ttilehost_call_unless_admitted tilehost_hook_{}\n", rest.substr(0, rest.find('@')));
  } else {
    out.append(before).append("tilehost_hook_").append(rest);
  }
}

}  // namespace tilehost::driver
