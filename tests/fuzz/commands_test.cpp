// Command lines, settings, and the files that the commands keep.
#include <gmock/gmock.h>

#include <algorithm>

#include "fuzz/fuzz.hpp"
#include "tilehost/driver/cache.hpp"
#include "tilehost/driver/includes.hpp"
#include "tilehost/driver/invocation.hpp"

namespace tilehost::driver {
namespace {

using testing::fuzz;
using testing::split_at_spaces;

constexpr const char* kCommand = TILEHOST_BUILD "/bin/tilehost";

std::string up_to_null(std::string_view text) { return std::string(text.substr(0, text.find('\0'))); }

// Wrong usage is one line of ours or the compiler's. A crash is a signal, or a sanitizer's report.
void expect_success_or_usage_error(const Words& command) {
  try {
    ask_tool(command);
  } catch (const ToolError& error) {
    EXPECT_THAT(error.what(), ::testing::AnyOf(::testing::StartsWith("tilehost: "), ::testing::HasSubstr("Usage: "),
                                               ::testing::ContainsRegex("(^|\n)[^ ]+: error: ")));
  }
}

TEST(Fuzz, CompilerArgumentsAndResponseFiles) {
  const Scratch scratch;
  const Path file = scratch / "arguments";
  const Words flags = split_at_spaces(R"(-o -x -xcce -I -l -MF -MD -c -dc -E --arch --arch= --core= --module= -Xs -mllvm
      --cce-aicore-arch= dav-c220 -vec --npu-arch= --npu-soc= --cce-auto-sync= -march= gaudi2 -Wl, - = " ' \ @)");
  const Words samples = {"-c -xcce - -o 'my file.o' --cce-aicore-arch=dav-c310-cube -I\"a b\" -MD -MF a\\ b.d",
                         "--arch a5 --core=mix --npu-arch=dav-2201 -mllvm x -march=gaudi3 --module=k -lm -Xs y"};
  fuzz({samples, flags}, [&](std::string_view text) {
    write_file(file, text);
    try {
      const Invocation invocation = parse_invocation({"@" + file.string()});
      EXPECT_LE(invocation.inputs.size(), text.size());
    } catch (const Error& error) {
      EXPECT_STRNE(error.what(), "");
    }
  });
}

TEST(Fuzz, Options) {
  const Scratch scratch;
  const Words samples = {"run --arch a5 -DA=1 -O2 -std=c++20 --threads 2 --timeout 1e-2 --no-check -g -- x",
                         "run --report=a --suppressions b --core vec -I c --help", "cache list", "--version"};
  fuzz({samples, split_at_spaces("-- - = --threads --timeout -1 1e999 nan run cache"), 40}, [&](std::string_view text) {
    expect_success_or_usage_error(
        join({{"env", "-C", scratch / "", "TILEHOST_CACHE=cache", kCommand}, split_at_spaces(up_to_null(text))}));
  });
}

TEST(Fuzz, Settings) {
  const Words names = split_at_spaces("THREADS TIMEOUT CHECK HALT_ON_ERROR SIMD CACHE_LIMIT");
  std::size_t turn = 0;
  fuzz({{"1", "0.25", "avx2", "1024"}, split_at_spaces("- e 99999999999999999999 nan inf 0x {}"), 40},
       [&](std::string_view text) {
         const std::string setting = "TILEHOST_" + names[turn++ % names.size()] + "=" + up_to_null(text);
         expect_success_or_usage_error({"env", setting, kCommand, "info"});
       });
}

TEST(Fuzz, DependencyFiles) {
  fuzz({{"unit: a.cpp my\\ file.h \\\n /usr/x$$y.h b\\#.h\na.cpp:\n"}, {"\\", "\\\n", "$", ":", "\n"}},
       [](std::string_view text) {
         for (const std::string& file : prerequisites(text)) EXPECT_TRUE(!file.empty() && file.size() <= text.size());
       });
}

TEST(Fuzz, CacheEntries) {
  const Scratch scratch;
  const Cache cache(scratch / "", 1 << 20);
  const std::string key = digest("key");
  write_file(scratch / "source", "#include <a.h>\n");
  write_file(scratch / "program", "program");
  std::filesystem::permissions(scratch / "program", std::filesystem::perms::owner_all);
  cache.store(key, scratch / "program", Fingerprint::take({scratch / "source"}, {}, {}), "label");
  const Cache::Entry entry = cache.entries().at(0);
  const std::string whole = read_file(entry.file);
  ASSERT_TRUE(cache.find(key));
  fuzz({{whole}}, [&](std::string_view bytes) {
    write_file(entry.file, bytes);
    EXPECT_EQ(static_cast<bool>(cache.find(key)), bytes == whole);
    EXPECT_EQ(Cache::label_of(entry), bytes == whole ? "label" : "(damaged)");
  });
}

}  // namespace
}  // namespace tilehost::driver
