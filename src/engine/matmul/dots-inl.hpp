// The dot operation of each packed format: `add(sums, a, b)` adds the products of two words, lane by lane.
#if defined(TILEHOST_ENGINE_MATMUL_DOTS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TILEHOST_ENGINE_MATMUL_DOTS_INL
#undef TILEHOST_ENGINE_MATMUL_DOTS_INL
#else
#define TILEHOST_ENGINE_MATMUL_DOTS_INL
#endif

#include <hwy/highway.h>

#include "tilehost/engine/matmul/kernels.hpp"
#include "tilehost/numeric/lanes-inl.hpp"

#undef TILEHOST_X86_DOTS
#ifdef TILEHOST_PORTABLE_MATMUL
#define TILEHOST_X86_DOTS 0
#else
#define TILEHOST_X86_DOTS TILEHOST_AVX2
#endif

#if HWY_ARCH_X86
#include <cpuid.h>
#endif

HWY_BEFORE_NAMESPACE();
namespace tilehost::engine::gemm::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
namespace lanes = numeric::HWY_NAMESPACE;

using Words = hn::CappedTag<std::uint32_t, kStripLines>;
using Word = hn::Vec<Words>;
using Floats = hn::Rebind<float, Words>;
using Integers = hn::RebindToSigned<Words>;

template <typename SumType, bool kOffsets = false>
struct DotOf {
  using Sum = SumType;
  using Sums = hn::Vec<hn::Rebind<SumType, Words>>;
  static constexpr bool kOffsetsRows = kOffsets;
};

struct FusedDot : DotOf<float> {
  static HWY_INLINE Sums add(Sums sums, Word a, Word b) {
    return lanes::fused_multiply_add(hn::BitCast(Floats(), a), hn::BitCast(Floats(), b), sums);
  }
};

#if TILEHOST_AVX2 || HWY_ARCH_ARM_A64
using ExactDot = FusedDot;
#else
struct ExactDot : DotOf<float> {
  static HWY_INLINE Sums add(Sums sums, Word a, Word b) {
    return hn::MulAdd(hn::BitCast(Floats(), a), hn::BitCast(Floats(), b), sums);
  }
};
#endif

struct I16Dot : DotOf<std::int32_t> {
  static HWY_INLINE Sums add(Sums sums, Word a, Word b) {
    const hn::Repartition<std::int16_t, Words> halves;
    Sums second = hn::Zero(Integers());
    const Sums first =
        hn::ReorderWidenMulAccumulate(Integers(), hn::BitCast(halves, a), hn::BitCast(halves, b), second, second);
    return hn::Add(sums, hn::RearrangeToOddPlusEven(first, second));
  }
};

// While it lives, this thread's float arithmetic takes subnormal inputs and results as zero.
class FlushSubnormals {
 public:
  FlushSubnormals() { write(saved_ | kFlushBits); }
  ~FlushSubnormals() { write(saved_); }
  FlushSubnormals(const FlushSubnormals&) = delete;
  FlushSubnormals& operator=(const FlushSubnormals&) = delete;

 private:
#if HWY_ARCH_X86
  static constexpr unsigned kFlushBits = 0x8040;
  static unsigned read() { return _mm_getcsr(); }
  static void write(unsigned control) { _mm_setcsr(control); }
#elif HWY_ARCH_ARM_A64
  static constexpr unsigned kFlushBits = 1U << 24;
  static unsigned read() { return __builtin_aarch64_get_fpcr(); }
  static void write(unsigned control) { __builtin_aarch64_set_fpcr(control); }
#else
#error "bf16 matrix products need a flush-to-zero switch for this processor"
#endif

  unsigned saved_ = read();
};

#if TILEHOST_X86_DOTS
// Highway has no target for these instructions alone, so they are written in assembly and guarded at run time.

// Bit `bit` of EAX, EBX, ECX or EDX in a subleaf of the extended features.
inline bool has_feature(unsigned subleaf, int reg, int bit) {
  unsigned regs[4] = {};
  return __get_cpuid_count(7, subleaf, &regs[0], &regs[1], &regs[2], &regs[3]) != 0 && (regs[reg] >> bit & 1) != 0;
}

inline bool has_byte_dot() {
  static const bool has = TILEHOST_AVX512 ? has_feature(0, 2, 11) : has_feature(1, 0, 4);
  return has;
}

template <bool kSignedA>
struct ByteDot : DotOf<std::int32_t, true> {
  static HWY_INLINE Sums add(Sums sums, Word a, Word b) {
    const Word plain = kSignedA ? b : a;
    const Word with_sign = kSignedA ? a : b;
#if TILEHOST_AVX512
    asm("vpdpbusd %2, %1, %0" : "+v"(sums.raw) : "v"(plain.raw), "v"(with_sign.raw));
#else
    asm("%{vex%} vpdpbusd %2, %1, %0" : "+x"(sums.raw) : "x"(plain.raw), "x"(with_sign.raw));
#endif
    return sums;
  }
};

#if TILEHOST_AVX512
inline bool has_bf16_dot() {
  static const bool has = has_feature(1, 0, 5);
  return has;
}

struct BF16Dot : DotOf<float> {
  static HWY_INLINE Sums add(Sums sums, Word a, Word b) {
    asm("vdpbf16ps %2, %1, %0" : "+v"(sums.raw) : "v"(a.raw), "v"(b.raw));
    return sums;
  }
};
#endif
#endif

}  // namespace tilehost::engine::gemm::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
