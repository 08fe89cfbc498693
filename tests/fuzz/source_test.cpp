// The driver's readers of C++, TPC-C and assembly.
#include <gmock/gmock.h>

#include <algorithm>

#include "fuzz/fuzz.hpp"
#include "tilehost/driver/assembly.hpp"
#include "tilehost/driver/dialects/ascend.hpp"
#include "tilehost/driver/dialects/tpc.hpp"
#include "tilehost/driver/exports.hpp"
#include "tilehost/driver/includes.hpp"

namespace tilehost::driver {
namespace {

using testing::Corpus;
using testing::fuzz;
using testing::split_at_spaces;

Corpus cpp_corpus() {
  Corpus corpus = {
      {R"(# 1 "k.cpp"
          template <class T, int N = (1 > 2)> __global__ [aicore] void k(__gm__ T*, float (*r)[16], A<T, N>... a)
          noexcept { __ubuf__ T* p = 0; p = (__ubuf__ T*)64; reinterpret_cast<__ubuf__ B<T>*>(1); })",
       "int main() { ns::k<int><<<1, nullptr, s>>>(a, b); (*f)<<<g<2>(3)>>>(); t[i].x->template y<1><<<2>>>(0); }",
       R"(template <int N> void k(int); template <int N, int M> void k(long); template void k<1>(int);
          namespace AscendC { void Sum(int); } void h() { Sum<int>(1); ::tilehost_task_type(KERNEL_TYPE_AIC_ONLY, 1, 1); }
          extern "C" { int f(int x) { return x; } } namespace a::b { extern "C" __global__ void g(void) {} })",
       R"([[bisheng::core_ratio(1, 2)]] __global__ void k(long t) { asm volatile("MOV %0, SYS_CNT\n" : "+l"(t)); }
          __global__ __attribute__((aiv)) void j(int = 1, decltype(x) y) { ::tilehost_task_type(KERNEL_TYPE_AIV_ONLY); })",
       R"raw(# 1 "/usr/include/c++/12/vector" 1 3
int x;
# 2 "a\\b.h" 2
#include <pto/x.hpp> // it's
#if __has_include("y.h")
auto s = u8R"x(a)")x" L'\'' /* c */ 1'000 0x1p-3;)raw"},
      split_at_spaces(
          R"(<<< >>> >>>( << < > ( ) { } [ ] [[ ]] ; , = * :: ... . -> " ' \ R"( /* */ // # 0 k void int main
          __global__ __ubuf__ asm "+l" "C" decltype template namespace extern operator __attribute__ aic [aicore]
          reinterpret_cast< tilehost_core_ratio(1,1) noexcept const using struct static inline include)")};
  corpus.words.insert(corpus.words.end(), {"\n", "\r", "\n# 3 \"f\"\n"});
  return corpus;
}

void expect_place(const ToolError& error) { EXPECT_THAT(error.what(), ::testing::HasSubstr(": error: ")); }

void check_tokens(const Tokens& tokens) {
  for (std::size_t at = 0, end = 0; at < tokens.size(); end = tokens.end_of(at++)) {
    ASSERT_TRUE(end <= tokens.begin_of(at) && tokens.begin_of(at) < tokens.end_of(at));
    ASSERT_LE(tokens.end_of(at), tokens.text().size());
    ASSERT_TRUE(tokens.partner(at) == Tokens::kNone || tokens.partner(tokens.partner(at)) == at);
    ASSERT_GT(tokens.next(at), at);
  }
}

TEST(Fuzz, Tokens) {
  fuzz(cpp_corpus(), [](std::string_view text) {
    check_tokens(Tokens(text));
    const Tokens raw(text, Directives::kLex);
    check_tokens(raw);
    for (const std::string& name : named_headers(raw)) EXPECT_NE(text.find(name), text.npos);
    for (const std::string& file : files_read(text)) EXPECT_EQ(files_read(line_marker({file, 1})), std::set{file});
  });
}

TEST(Fuzz, LaunchesAndKernels) {
  fuzz(cpp_corpus(), [](std::string_view text) {
    const Tokens tokens(text);
    Edits edits(tokens);
    try {
      const auto kernels = rewrite_ascend(tokens, edits);
      const std::string host = host_text(tokens, edits, kernels);
      const std::string device = device_text(tokens, edits, kernels);
      EXPECT_TRUE(kernels.empty() || host != device);
      EXPECT_THAT(export_table(tokens, kernels, ""), ::testing::EndsWith("{}};\n"));
    } catch (const ToolError& error) {
      expect_place(error);
    }
  });
}

TEST(Fuzz, TpcC) {
  const Corpus corpus = {
      {"__local__ float64 kept[64];\nvoid main(tensor x, long n) {\n  __local int a[2]; int5 at; at.xy = at.s20;\n"
       "  unsigned long int class = 1.5e3 + 0x1p2 + 2.; _Bool b; __global__ int* restrict p;\n}\n"},
      split_at_spaces("long double int unsigned __local__ . .zw .s .s01234 1. 0x [ ] { } ; = * main new \" # //")};
  fuzz(corpus, [](std::string_view text) {
    const std::string source = "int tilehost_tpc_prelude_end;\n" + std::string(text);
    const Tokens tokens(source);
    Edits edits(tokens);
    try {
      rewrite_tpc(tokens, edits);
      EXPECT_EQ(std::ranges::count(edits.apply(), '\n'), std::ranges::count(source, '\n'));
    } catch (const ToolError& error) {
      expect_place(error);
    }
  });
}

TEST(Fuzz, Assembly) {
  const std::string marker(kKernelMarker);
  const Corpus corpus = {
      {"\t.type\tk, @function\nk:\n\t" + marker + " 1 2\n\tcall\t*__tsan_read4@GOTPCREL(%rip)\n\t.size\tk, .-k\n" +
       "\t.section\t.bss.v,\"aw\"\n\t.type\t_GLOBAL__sub_I_v, @function\n\tmovl\t$1, v(%rip)\n" +
       "\t.section\t.init_array,\"aw\"\n\t.section\t.data.rel.local.DW.ref.p,\"awG\"\n\t.string\t\"__tsan_\"\n"},
      {"\n", "\n" + marker + " 1 2\n", "\n.type\tj, @function\n", ".section\t", ".bss.", "__tsan_", ","}};
  fuzz(corpus, [](std::string_view text) {
    try {
      EXPECT_THAT(device_assembly(text, "table").text, ::testing::EndsWith("  .quad 0, 0\n"));
    } catch (const Error& error) {
      EXPECT_THAT(error.what(), ::testing::StartsWith("kernels "));
    }
  });
}

}  // namespace
}  // namespace tilehost::driver
