#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>
#include <string>
#include <vector>

#include "tilehost/driver/dialects/ascend.hpp"

namespace tilehost::driver {
namespace {

using testing::HasSubstr;
using testing::Not;

std::string rewritten(std::string_view text, decltype(host_text)* pass = nullptr) {
  const Tokens tokens(text);
  Edits edits(tokens);
  const auto kernels = rewrite_ascend(tokens, edits);
  return pass == nullptr ? edits.apply() : pass(tokens, edits, kernels);
}

// Without spaces or our namespaces.
std::string bare(std::string text) {
  std::erase(text, ' ');
  for (const std::string_view prefix : {"::tilehost::ascend::", "::tilehost::device::"}) {
    for (std::size_t at = 0; (at = text.find(prefix)) != std::string::npos;) text.erase(at, prefix.size());
  }
  return text;
}

void expect_statement(const std::string& before, const std::string& after) {
  EXPECT_EQ(bare(rewritten("void f() {" + before + "}")), bare("void f() {" + after + "}")) << before;
}

std::string error_of(std::string_view text) {
  try {
    rewritten(text);
  } catch (const ToolError& error) {
    return error.what();
  }
  return "no error";
}

TEST(Tokens, APlacePastTheLastIsOnTheLastLine) { EXPECT_EQ(Tokens("f(1,\n2,\n3").place(9).line, 3U); }

TEST(Launches, FindTheWholeCallee) {
  for (const std::string callee :
       {"k", "::k", "a::b::k", "k<float, 4>", "k<A<B<int>>>", "k<(1 > 2)>", "k<1 << 3>", "k<N >= 2>", "k<>",
        "S<T>::template k<T>", "decltype(s)::k", "(*pointer)", "table[i + 1]", "self->kernels[0]", "pick(3)"}) {
    for (const std::string context : {"", "return ", "if (a < b) ", "else ", "case 1: ", "ok ? "}) {
      expect_statement(fmt::format("{}{}<<<1, nullptr, s>>>(x, y);", context, callee),
                       fmt::format("{}(pending_launch(1, nullptr, s), {}(x, y));", context, callee));
    }
  }
}

TEST(Launches, TakeAnyExpressionAsTheGrid) {
  for (const std::string grid : {"n >> 1", "f<int>(a, b), 0, s", "kBlocks<A<T>>", "a > b ? a : b", "Grid{1, 2}.x"}) {
    expect_statement("k<<<" + grid + ">>>();", "(pending_launch(" + grid + "), k());");
  }
}

TEST(Launches, LeaveLookalikesAlone) {
  for (const std::string text :
       {"friend S& operator<<<T>(S&, T);", "auto s = \"k<<<1>>>(a)\";", "auto s = R\"x(\")\" k<<<1>>>(a))x\";",
        "/* k<<<1>>>(a) */", "// k<<<1>>>(a)\n", "A<B<C<int>>>(1);", "char c = '\"'; auto s = \"<<<\";",
        "int n = 1'000; auto s = \"'<<<\";", "\n#pragma message k<<<1>>>(a)\n"}) {
    EXPECT_EQ(rewritten(text), text);
  }
}

TEST(Launches, MalformedOnesNameTheirLine) {
  for (const std::string launch : {"k<<<1>>>;", "k<<<>>>(a);", "<<<1>>>(a);", "k<<<1>>(a);"}) {
    EXPECT_THAT(error_of("# 7 \"a \\\"b\\\".cpp\"\nvoid f() {\n" + launch + "}"),
                testing::StartsWith("a \"b\".cpp:8: error: a launch has the form"));
  }
}

TEST(Launches, AreFoundAroundTheStandardLibraryAndSystemMacros) {
  const std::string text =
      "# 1 \"/usr/include/c++/12/vector\" 1 3\nint a<<<1>>>(b);\n# 2 \"c++/k.cpp\" 2\nvoid f() { k<<<1,\n"
      "# 2 \"c++/k.cpp\" 3 4\n__null\n# 2 \"c++/k.cpp\"\n>>>(x); }";
  EXPECT_THAT(rewritten(text), HasSubstr("int a<<<1>>>(b);"));
  EXPECT_THAT(bare(rewritten(text)), HasSubstr("(pending_launch(1,__null),k"));
}

TEST(Casts, ToTheUnifiedBufferAreRebased) {
  expect_statement("p = (__ubuf__ float*)0;", "p = (float*)(UnifiedAddress)0;");
  expect_statement("return (const __ubuf__ A<int*>::B* const)(x + 1);",
                   "return (const A<int*>::B* const)(UnifiedAddress)(x + 1);");
  expect_statement("n = (long)(half __ubuf__*)&x;", "n = (long)(half*)(UnifiedAddress)&x;");
  expect_statement("p = reinterpret_cast<__ubuf__ T*>(x);", "p = unified_cast<T*>(x);");
  expect_statement("__ubuf__ T* p = 0x0;", "T* p = (decltype(p))(UnifiedAddress)0x0;");
}

TEST(Casts, OtherUsesOnlyLoseTheKeyword) {
  for (std::string text : {"void g(__ubuf__ T*);", "n = sizeof(__ubuf__ T*) * 2;", "void (*g)(__ubuf__ T*) = h;",
                           "q = (__ubuf__ T**)&p;", "p = static_cast<__ubuf__ T*>(v);", "q = (A<__ubuf__ T*>*)v;",
                           "struct S { void operator()(__ubuf__ T*) const; };", "using P = __ubuf__ T*;"}) {
    const std::string before = text;
    expect_statement(before, text.erase(text.find("__ubuf__"), 8));
  }
  EXPECT_THAT(rewritten("namespace n { auto p = (__ubuf__ T*)32; }"), Not(HasSubstr("UnifiedAddress")));
}

TEST(Assembly, OnlyTheDevicesIsReplaced) {
  expect_statement(R"(asm volatile("MOV %0, SYS_CNT\n" : "+l"(t[0]));)", "(t[0]) = ::get_sys_cnt();");
  expect_statement(R"(__asm__("MOV %0, PC" : "=l"(pc));)", "(pc) = program_counter();");
  expect_statement(R"(asm("ADD %0, %1" : "=l"(a) : "l"(b));)", "device_assembly();");
  expect_statement(R"(asm("nop"); asm volatile("" ::: "memory");)", R"(asm("nop"); asm volatile("" ::: "memory");)");
}

TEST(Qualifiers, InBracketsAreRemoved) {
  EXPECT_EQ(bare(rewritten("[aicore] inline int f(); template <int N> [host, aicore] int g();")),
            "inlineintf();template<intN>intg();");
  expect_statement("auto l = [host](int) { return a[host] and b[aicore]; };",
                   "auto l = [host](int) { return a[host] and b[aicore]; };");
}

TEST(Stubs, PassEveryParameterOn) {
  const std::pair<const char*, const char*> cases[] = {
      {"", ""},
      {"void", ""},
      {"const T* __restrict a, unsigned long long b = f(1, 2)", ", a, b"},
      {"A<int, B<2, 3>> a, typename T::template U<1, 2> b", ", a, b"},
      {"struct S s, int rows[4], float (*tile)[16]", ", s, rows, tile"},
      {"[[maybe_unused]] int a, int b __attribute__((unused)), decltype(x) c", ", a, b, c"},
      {"__ubuf__ T* a, Rest... rest", ", a, rest..."},
      {"const T, n::U, unsigned int = 3, __ubuf__ T*",
       ", tilehost_parameter0, tilehost_parameter1, tilehost_parameter2, tilehost_parameter3"},
  };
  for (const auto& [parameters, arguments] : cases) {
    const std::string host = rewritten(std::string("__global__ void k(") + parameters + ") { work(); }", host_text);
    EXPECT_THAT(host, HasSubstr(std::string("0, 0}") + arguments + ");")) << parameters;
    EXPECT_THAT(host, Not(HasSubstr("work")));
  }
}

TEST(Stubs, CarryTheCoresThatAKernelAsksFor) {
  const auto stub = [](const std::string& head) {
    return rewritten(head + " void k() {} __global__ void l() {}", host_text);
  };
  EXPECT_THAT(stub("__global__ __attribute__((aic))"), testing::ContainsRegex("1, 0\\}.*0, 0\\}"));
  EXPECT_THAT(stub("__attribute__((aiv)) __global__"), HasSubstr("0, 1}"));
  EXPECT_THAT(stub("[[bisheng::core_ratio(1, 1)]] __global__"), HasSubstr("1, 1}"));
  EXPECT_THAT(error_of("[[bisheng::core_ratio(3, 1)]] __global__ void k() {}"), HasSubstr("core_ratio must be"));
}

TEST(Stubs, AreOnlyForDefinitions) {
  EXPECT_EQ(bare(rewritten("template __global__ void k<int>(int);", host_text)), "templatevoidk<int>(int);");
}

std::string random_text(const std::vector<std::string>& pieces) {
  std::string text;
  for (const auto& piece : *rc::gen::container<std::vector<std::string>>(rc::gen::elementOf(pieces))) text += piece;
  return text;
}

TEST(Properties, EveryKeptTokenKeepsItsFileAndLine) {
  const std::vector<std::string> pieces = {
      "\n",
      "\r\n",
      " here; ",
      "\n# 40 \"other.hpp\"\n",
      " void f() { k\n<<<1,\n2>>>\n(here); } ",
      " __global__ void k(int,\nint b) {\n#pragma GCC unroll 2\n gone;\n# 9 \"in.hpp\"\n} ",
      " void g() { asm(\"MOV %0, PC\"\n: \"=l\"(x)); (__ubuf__\nT*)\nhere; } ",
      " auto s = R\"(\n)\"; "};
  const auto places = [](const std::string& text) {
    const Tokens tokens(text);
    std::vector<std::pair<std::string, std::size_t>> found;
    for (std::size_t at = 0; at < tokens.size(); ++at) {
      if (tokens[at] == "here") found.emplace_back(tokens.place(at).file, tokens.place(at).line);
    }
    return found;
  };
  EXPECT_TRUE(rc::check([&] {
    const std::string text = "# 1 \"k.cpp\"\n" + random_text(pieces);
    RC_ASSERT(places(rewritten(text, host_text)) == places(text));
    RC_ASSERT(places(rewritten(text, device_text)) == places(text));
  }));
}

const std::vector<std::string> kPlainPieces = {"(",
                                               ")",
                                               "[",
                                               "]",
                                               "{",
                                               "}",
                                               "< ",
                                               ">",
                                               "<< 1",
                                               ",",
                                               ";",
                                               "=",
                                               "*",
                                               "::",
                                               "...",
                                               "\"",
                                               "'",
                                               "\\",
                                               "R\"(",
                                               "/*",
                                               "//",
                                               "\n",
                                               "\n# 3 \"f\"\n",
                                               "#",
                                               " k ",
                                               " 0 ",
                                               " void ",
                                               " decltype ",
                                               " template ",
                                               " namespace ",
                                               " __attribute__ ",
                                               "\xE4\xB8\xAD"};

TEST(Properties, TextWithoutExtensionsIsUnchanged) {
  EXPECT_TRUE(rc::check([] {
    const std::string text = random_text(kPlainPieces);
    RC_ASSERT(rewritten(text, host_text) == text);
  }));
}

TEST(Properties, AnyTextGivesAResultOrAnErrorWithAPlace) {
  std::vector<std::string> pieces = kPlainPieces;
  pieces.insert(pieces.end(), {"<<<", ">>>(", " __global__ ", " __global__ void k(", "){}", " __ubuf__ ", " asm(",
                               "\"+l\"", " reinterpret_cast<", " bisheng::core_ratio", " int main",
                               " template void k<0>(", " template <k> void k(", "[aicore"});
  EXPECT_TRUE(rc::check([&] {
    for (int round = 0; round < 20; ++round) {
      const std::string text = random_text(pieces);
      try {
        RC_ASSERT(rewritten(text, host_text).empty() == rewritten(text, device_text).empty());
      } catch (const ToolError& error) {
        RC_ASSERT(testing::Matches(testing::ContainsRegex(":[0-9]+: error: "))(error.what()));
      }
    }
  }));
}

}  // namespace
}  // namespace tilehost::driver
