#include "tilehost/driver/hook_calls.hpp"

#include <fmt/core.h>

#include <bit>
#include <cctype>
#include <charconv>
#include <cstddef>
#include <optional>
#include <utility>

#include "tilehost/device/pass_table.hpp"
#include "tilehost/device/shortcuts.hpp"
#include "tilehost/driver/tokens.hpp"

namespace tilehost::driver {
namespace {

using device::Pass;
using device::PassTable;
using device::SiteKind;

constexpr std::string_view kTheirs = "__tsan_";
constexpr std::string_view kElementHook = "tilehost_hook_element_";

// Of a call of a hook of one size, as GCC writes it for x86-64. Other calls stay plain.
std::optional<SiteKind> kind_called(std::string_view hook) {
  if (!device::kCanGoUnseen || !consume(hook, "\tcall\t")) return {};
  consume(hook, "*");
  const bool is_element = consume(hook, kElementHook);
  if (!is_element && !consume(hook, kTheirs)) return {};
  consume(hook, "volatile_");
  const bool writes = consume(hook, "write");
  if (!writes && !consume(hook, "read")) return {};
  unsigned bytes = 0;
  std::from_chars(hook.data(), hook.data() + hook.size(), bytes);
  if (bytes == 0) return {};
  return SiteKind{std::countr_zero(bytes), writes, is_element};
}

// Labels that are only for debug data or unwinding have a capital after ".L".
bool may_be_jumped_to(std::string_view line) {
  return line.ends_with(":\n") && !(line.starts_with(".L") && std::isupper(static_cast<unsigned char>(line[2])) != 0);
}

}  // namespace

// Defining the hooks lets -fipa-ra see what they change: what tilehost_ask_for_pass does not keep. No call of them is
// left once the assembly is rewritten. The sanitizer's calls appear late, so their callee has to be kept, and go first.
std::string hook_stand_ins() {
  if (!device::kCanGoUnseen) return {};
  constexpr std::string_view kHead = R"(extern "C" __attribute__((no_sanitize_thread, noinline, noclone)) void)";
  constexpr std::string_view kChanges =
      R"("memory", "cc", "rax", "rdi", "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7")";
  std::string text = fmt::format(R"(
# 1 "<hooks>" 3
{} __attribute__((no_reorder)) tilehost_stand_in(void*) noexcept {{ __asm__ volatile("ud2" ::: {}); }}
)",
                                 kHead, kChanges);
  std::string kept;
  for (int bytes = 1; bytes < 1 << SiteKind::kWidths; bytes *= 2) {
    for (const char* use : {"read", "write"}) {
      const std::string built_in = fmt::format("__builtin_{}{}{}", kTheirs, use, bytes);
      kept += built_in + ", ";
      text += fmt::format(R"(
extern "C" void {0}(void*) noexcept __attribute__((alias("tilehost_stand_in")));
namespace tilehost::device {{
{1} {2}{3}{4}(const void*, void (*)(const void*, unsigned, bool, const void*)) {{
  __asm__ volatile("ud2" ::: {5});
}}
}}
)",
                          built_in, kHead, kElementHook, use, bytes, kChanges);
    }
  }
  return text + fmt::format("__attribute__((used)) static void (*const tilehost_kept[])(void*) = {{{}}};\n", kept);
}

// Every instruction of AVX and its successors starts with one of these.
bool has_only_sse(std::string_view assembly) {
  return assembly.find("\n\tv") == std::string_view::npos && assembly.find("\n\tk") == std::string_view::npos;
}

// A call takes several times as long as the test that usually ends it.
std::string HookCalls::definitions() {
  return fmt::format(R"(
  .macro tilehost_test_pass first_site, counts
  .set .Ltilehost_site, \first_site + \@ % {sites}
  .if \counts
  movzbl %dil, %eax
  decl %gs:{credits}(, %rax, 4)
  jle .Ltilehost_ask\@
  .endif
  subq %gs:.Ltilehost_site * {size} + {first}, %rdi
  cmpq %gs:.Ltilehost_site * {size} + {offsets}, %rdi
  jb .Ltilehost_admitted\@
  addq %gs:.Ltilehost_site * {size} + {first}, %rdi
.Ltilehost_ask\@:
  movl $.Ltilehost_site, %eax
  call *tilehost_ask_for_pass@GOTPCREL(%rip)
.Ltilehost_admitted\@:
  .endm
)",
                     fmt::arg("sites", SiteKind::kSites), fmt::arg("size", sizeof(Pass)),
                     fmt::arg("credits", offsetof(PassTable, credits)),
                     fmt::arg("first", offsetof(PassTable, passes) + offsetof(Pass, first)),
                     fmt::arg("offsets", offsetof(PassTable, passes) + offsetof(Pass, offsets)));
}

void HookCalls::append(std::string_view line, std::string& out) {
  if (may_be_jumped_to(line)) has_counted_ = false;
  if (const auto kind = kind_called(line)) {
    const bool counts = !kind->writes && !std::exchange(has_counted_, true);
    out += fmt::format("\ttilehost_test_pass {}, {:d}\n", kind->first_site(), counts);
  } else if (const std::size_t at = line.find(kTheirs); at != line.npos && line.find('"') == line.npos) {
    // Under their own names, the calls would reach a real ThreadSanitizer if the host code has one.
    out.append(line.substr(0, at)).append("tilehost_hook_").append(line.substr(at + kTheirs.size()));
  } else {
    out += line;
  }
}

}  // namespace tilehost::driver
