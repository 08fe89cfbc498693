// What a kernel calls when the test of a pass fails, or was not written into it.
#include <cstddef>

#include "tilehost/device/core.hpp"
#include "tilehost/device/element_hooks.hpp"

namespace tilehost::device {

#define TILEHOST_ELEMENT_HOOK(name, bytes, writes)                                                \
  void tilehost_hook_element_##name##bytes(const void* address, AnnounceElement* announce) {      \
    const void* caller = __builtin_return_address(0);                                             \
    if (!running.passes.admit(caller, address, writes)) announce(address, bytes, writes, caller); \
  }
#define TILEHOST_ELEMENT_HOOKS(bytes) \
  TILEHOST_ELEMENT_HOOK(read, bytes, false) TILEHOST_ELEMENT_HOOK(write, bytes, true)

extern "C" {

TILEHOST_ELEMENT_HOOKS(1)
TILEHOST_ELEMENT_HOOKS(2)
TILEHOST_ELEMENT_HOOKS(4)
TILEHOST_ELEMENT_HOOKS(8)

#ifdef __x86_64__
constexpr int kElementBit = SiteKind{0, false, true}.first_site();

[[gnu::used, gnu::visibility("hidden")]] void tilehost_touch_site(const void* address, AnnounceElement* announce,
                                                                  std::uint32_t site) {
  const SiteKind kind = SiteKind::of(site);
  if (!kind.is_element && running.on_stack(address)) return running.core->access_stack(address);
  if (kind.is_element) return announce(address, 1 << kind.width, kind.writes, ScalarPasses::numbered(site));
  running.core->access_pointer(address, 1 << kind.width, kind.writes ? Use::kWrite : Use::kRead,
                               ScalarPasses::numbered(site));
}

// Called where a pass did not admit the address in %rdi, with the site's number in %eax and, for an element, what
// announces it in %rsi. It changes only the first two and the first eight vector registers, and needs no aligned stack
// (driver/hook_calls.cpp).
[[gnu::naked, gnu::no_sanitize("address", "thread")]] void tilehost_ask_for_pass() {
  asm(R"(
  pushq %%rbp
  .cfi_def_cfa_offset 16
  .cfi_offset %%rbp, -16
  movq %%rsp, %%rbp
  .cfi_def_cfa_register %%rbp
  pushq %%rcx
  pushq %%rdx
  movzbl %%dil, %%edx
  cmpl $0, %%gs:%c2(, %%rdx, 4)
  jle 0f
  testl $%c3, %%eax
  jnz 0f
  movq _ZN8tilehost6device7runningE@gottpoff(%%rip), %%rcx
  movq %%rdi, %%rdx
  subq %%fs:%c0(%%rcx), %%rdx
  cmpq %%fs:%c1(%%rcx), %%rdx
  jb 1f
0:
  .irp kept, rsi, r8, r9, r10, r11
  pushq %%\kept
  .endr
  subq $128, %%rsp
  andq $-16, %%rsp
  .irp kept, 8, 9, 10, 11, 12, 13, 14, 15
  movaps %%xmm\kept, 16 * (\kept - 8)(%%rsp)
  .endr
  movl %%eax, %%edx
  call tilehost_touch_site
  .irp kept, 8, 9, 10, 11, 12, 13, 14, 15
  movaps 16 * (\kept - 8)(%%rsp), %%xmm\kept
  .endr
  leaq -56(%%rbp), %%rsp
  .irp kept, r11, r10, r9, r8, rsi
  popq %%\kept
  .endr
1:
  popq %%rdx
  popq %%rcx
  popq %%rbp
  .cfi_def_cfa %%rsp, 8
  ret
)" ::"i"(offsetof(Running, stack_low)),
      "i"(offsetof(Running, stack_bytes)), "i"(offsetof(PassTable, credits)), "i"(kElementBit));
}
#endif

}  // extern "C"

}  // namespace tilehost::device
