// What a kernel calls when the test of a pass fails, or was not written into it.
#include <bit>
#include <cstddef>

#include "tilehost/device/core.hpp"
#include "tilehost/device/element_hooks.hpp"

namespace tilehost::device {

#define TILEHOST_ELEMENT_HOOK(name, bytes, writes)                                                          \
  void tilehost_hook_element_##name##bytes(const void* address, AnnounceElement* announce) {                \
    const void* caller = __builtin_return_address(0);                                                       \
    if (running.passes.admit(caller, address, writes) || running.write_in_journal(address, writes)) return; \
    announce(address, bytes, writes, caller);                                                               \
  }
#define TILEHOST_ELEMENT_HOOKS(bytes) \
  TILEHOST_ELEMENT_HOOK(read, bytes, false) TILEHOST_ELEMENT_HOOK(write, bytes, true)

extern "C" {

TILEHOST_ELEMENT_HOOKS(1)
TILEHOST_ELEMENT_HOOKS(2)
TILEHOST_ELEMENT_HOOKS(4)
TILEHOST_ELEMENT_HOOKS(8)

#ifdef __x86_64__
using Permit = ScalarJournal::Permit;
using JournalEntry = ScalarJournal::Entry;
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
// (driver/hook_calls.cpp). The kernel's own variables and `Running::write_in_journal` are seen to here, before the rest
// of the registers are saved.
[[gnu::naked, gnu::no_sanitize("address", "thread")]] void tilehost_ask_for_pass() {
  asm(R"(
  .macro tilehost_return
  .cfi_remember_state
  .irp kept, rsi, rdx, rcx
  popq %%\kept
  .cfi_adjust_cfa_offset -8
  .endr
  ret
  .cfi_restore_state
  .endm

  .irp kept, rcx, rdx, rsi
  pushq %%\kept
  .cfi_adjust_cfa_offset 8
  .endr
  movq _ZN8tilehost6device7runningE@gottpoff(%%rip), %%rcx
  movq %%rdi, %%rdx
  subq %%fs:%c[stack_low](%%rcx), %%rdx
  cmpq %%fs:%c[stack_bytes](%%rcx), %%rdx
  jb .Lon_stack
.Loff_stack:
  movq %%fs:%c[journal](%%rcx), %%rsi
  testq %%rsi, %%rsi
  jz .Ltouch

  imulq $%c[mixer], 24(%%rsp), %%rdx
  movq %%fs:%c[outer_frame](%%rcx), %%rcx
  cmpq %%rsp, %%rbp
  jbe .Lfind
  cmpq %%rcx, %%rbp
  jae .Lfind
  cmpq %%rcx, (%%rbp)
  jb .Lwalk
.Lfind:
  movq %%rdx, %%rcx
  shrq $%c[place_shift] - %c[permit_bits], %%rcx
  andl $(%c[places] - 1) << %c[permit_bits], %%ecx
  leaq %c[permits](%%rsi, %%rcx), %%rcx
.Lcompare:
  cmpq %%rdx, %c[key](%%rcx)
  jne .Lnext
  movzbl %%dil, %%edx
  cmpl $0, %%gs:%c[credits](, %%rdx, 4)
  jle .Lnot_admitted
  movq %%rdi, %%rdx
  subq %c[first](%%rcx), %%rdx
  cmpq %c[offsets](%%rcx), %%rdx
  jae .Lnot_admitted
  testq %%rdi, %c[misalignment](%%rcx)
  jnz .Lnot_admitted
  movq %c[end](%%rsi), %%rdx
  movq %c[holder](%%rcx), %%rax
  movq %%rax, %c[entry_holder](%%rdx)
  movq %%rdi, %c[entry_address](%%rdx)
  addq $%c[entry_bytes], %%rdx
  movq %%rdx, %c[end](%%rsi)
  cmpq %c[due](%%rcx), %%rdx
  jae .Lhand_in
  tilehost_return

.Lwalk:
  pushq %%rbx
  .cfi_adjust_cfa_offset 8
  movq %%rbp, %%rbx
1:
  xorq 8(%%rbx), %%rdx
  imulq $%c[mixer], %%rdx, %%rdx
  cmpq %%rbx, (%%rbx)
  jbe 2f
  movq (%%rbx), %%rbx
  cmpq %%rcx, (%%rbx)
  jb 1b
2:
  popq %%rbx
  .cfi_adjust_cfa_offset -8
  jmp .Lfind

.Lon_stack:
  testl $%c[element_bit], %%eax
  jnz .Loff_stack
  movzbl %%dil, %%edx
  cmpl $0, %%gs:%c[credits](, %%rdx, 4)
  jle .Ltouch
  tilehost_return

.Lhand_in:
  movq tilehost_hand_in_journal@GOTPCREL(%%rip), %%rax
  jmp .Lcall
.Lnext:
  addq $1 << %c[permit_bits], %%rcx
  cmpq $0, %c[key] - (1 << %c[permit_bits])(%%rcx)
  jne .Lcompare
  jmp .Lrefused
.Lnot_admitted:
  movq %c[key](%%rcx), %%rdx
.Lrefused:
  movq %%rdx, %c[refused_key](%%rsi)
.Ltouch:
  movq (%%rsp), %%rsi
  movl %%eax, %%edx
  leaq tilehost_touch_site(%%rip), %%rax
.Lcall:
  pushq 16(%%rsp)
  .cfi_adjust_cfa_offset 8
  movq %%rbp, 24(%%rsp)
  .cfi_offset %%rbp, -16
  leaq 24(%%rsp), %%rbp
  .cfi_def_cfa %%rbp, 16
  .irp kept, r8, r9, r10, r11
  pushq %%\kept
  .endr
  subq $128, %%rsp
  andq $-16, %%rsp
  .irp kept, 8, 9, 10, 11, 12, 13, 14, 15
  movaps %%xmm\kept, 16 * (\kept - 8)(%%rsp)
  .endr
  call *%%rax
  .irp kept, 8, 9, 10, 11, 12, 13, 14, 15
  movaps 16 * (\kept - 8)(%%rsp), %%xmm\kept
  .endr
  leaq -56(%%rbp), %%rsp
  .irp kept, r11, r10, r9, r8, rcx, rsi, rdx, rbp
  popq %%\kept
  .endr
  .cfi_def_cfa %%rsp, 8
  .cfi_restore %%rbp
  ret
)" ::[stack_low] "i"(offsetof(Running, stack_low)),
      [stack_bytes] "i"(offsetof(Running, stack_bytes)), [outer_frame] "i"(offsetof(Running, outer_frame)),
      [journal] "i"(offsetof(Running, journal)), [credits] "i"(offsetof(PassTable, credits)),
      [element_bit] "i"(kElementBit), [mixer] "i"(ScalarJournal::kMixer), [end] "i"(offsetof(ScalarJournal, end)),
      [refused_key] "i"(offsetof(ScalarJournal, refused_key)), [permits] "i"(offsetof(ScalarJournal, permits)),
      [place_shift] "i"(ScalarJournal::kPlaceShift), [places] "i"(ScalarJournal::kPlaces),
      [permit_bits] "i"(std::countr_zero(sizeof(Permit))), [key] "i"(offsetof(Permit, key)),
      [first] "i"(offsetof(Permit, first)), [offsets] "i"(offsetof(Permit, offsets)),
      [misalignment] "i"(offsetof(Permit, misalignment)), [holder] "i"(offsetof(Permit, holder)),
      [due] "i"(offsetof(Permit, due)), [entry_holder] "i"(offsetof(JournalEntry, holder)),
      [entry_address] "i"(offsetof(JournalEntry, address)), [entry_bytes] "i"(sizeof(JournalEntry)));
}
#endif

}  // extern "C"

}  // namespace tilehost::device
