// Calls of the library that a kernel's loop is compiled as if it did not have.
//
// Around an ordinary call, however rare, GCC keeps every vector in memory and reads every bound again. These calls save
// the registers themselves, and hide that they touch memory. So the callee must change nothing that the kernel may have
// read before, and what it writes must be read as volatile.
#pragma once

#include "tilehost/dialects/tpc/language/int5.hpp"
#include "tilehost/dialects/tpc/language/registers.hpp"

#if defined(__TPC__) && defined(__x86_64__) && defined(__AVX2__) && !defined(__APX_F__) && defined(__OPTIMIZE__)
#define TILEHOST_CALLS_ASIDE
// With AVX2, one of the kernel's vectors is half of all the registers, so it can spare none.
#ifdef __AVX512F__
#define TILEHOST_ASIDE_VECTOR "zmm"
#define TILEHOST_ASIDE_KEPT \
  "8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31"
#define TILEHOST_ASIDE_CHANGES \
  "cc", "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "k0", "k1", "k2", "k3", "k4", "k5", "k6", "k7"
#else
#define TILEHOST_ASIDE_VECTOR "ymm"
#define TILEHOST_ASIDE_KEPT "0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15"
#define TILEHOST_ASIDE_CHANGES "cc"
#endif
// The frame holds seven words of arguments, the old stack pointer, and from byte 64 the registers. The driver says how
// many vector registers the kernel uses.
__asm__(R"(
  .macro tilehost_move_kept word, vector
  .set .Ltilehost_at, 8 + 64
  .irp kept, rcx, rdx, rsi, rdi, r8, r9, r10, r11
  \word %\kept, .Ltilehost_at
  .set .Ltilehost_at, .Ltilehost_at + 8
  .endr
  .irp kept, )" TILEHOST_ASIDE_KEPT R"(
  .if \kept < .Ltilehost_vector_registers
  \vector %)" TILEHOST_ASIDE_VECTOR R"(\kept, .Ltilehost_at
  .endif
  .set .Ltilehost_at, .Ltilehost_at + 64
  .endr
  .endm
  .macro tilehost_put_word kept, at
  movq \kept, \at(%rsp)
  .endm
  .macro tilehost_get_word kept, at
  movq \at(%rsp), \kept
  .endm
  .macro tilehost_put_vector kept, at
  vmovaps \kept, \at(%rsp)
  .endm
  .macro tilehost_get_vector kept, at
  vmovaps \at(%rsp), \kept
  .endm
  .pushsection .text
.Ltilehost_save:
  tilehost_move_kept tilehost_put_word, tilehost_put_vector
  leaq 8(%rsp), %rdi
  movl 8 + 20(%rsp), %esi
  movl 8 + 24(%rsp), %edx
  vzeroupper
  ret
.Ltilehost_restore:
  tilehost_move_kept tilehost_get_word, tilehost_get_vector
  ret
  .popsection
)");
#endif

namespace tilehost::tpc {

using AsideFunction = void*(const Int5& words, int tensor, int bytes);

template <AsideFunction* kFunction>
TILEHOST_LANES void* call_aside(const Int5& words, int tensor, int bytes) {
#ifdef TILEHOST_CALLS_ASIDE
  void* result;
  __asm__ volatile inline(R"(
  movq %%rsp, %0
  subq $128 + 26 * 64, %%rsp
  andq $-64, %%rsp
  movq %0, 32(%%rsp)
  movl %1, (%%rsp)
  movl %2, 4(%%rsp)
  movl %3, 8(%%rsp)
  movl %4, 12(%%rsp)
  movl %5, 16(%%rsp)
  movl %6, 20(%%rsp)
  movl %7, 24(%%rsp)
  call .Ltilehost_save
  call *%p8@GOTPCREL(%%rip)
  call .Ltilehost_restore
  movq 32(%%rsp), %%rsp)"
                          : "=&a"(result)
                          : "ri"(words[0]), "ri"(words[1]), "ri"(words[2]), "ri"(words[3]), "ri"(words[4]),
                            "ri"(tensor), "ri"(bytes), "X"(kFunction)
                          : TILEHOST_ASIDE_CHANGES);
  return result;
#else
  return kFunction({words[0], words[1], words[2], words[3], words[4]}, tensor, bytes);
#endif
}

// For an ordinary call that may follow one with no vector between. GCC does not know that the wide registers were
// loaded, and the callee's first SSE instruction would then take a hundred cycles.
TILEHOST_LANES void clean_after_aside() {
#ifdef TILEHOST_CALLS_ASIDE
  __builtin_ia32_vzeroupper();
#endif
}

}  // namespace tilehost::tpc
