// A user's folder, with a space in its name, and a shell that has the commands on its PATH.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/wait.h>

#include <cstdlib>
#include <string>

#include "tilehost/driver/files.hpp"

namespace tilehost::driver {

struct Outcome {
  int status;
  std::string out;
  std::string err;
};

class Workspace : public ::testing::Test {
 protected:
  Workspace() { std::filesystem::create_directory(folder_); }

  void write(const Path& name, std::string_view text) const {
    std::filesystem::create_directories((folder_ / name).parent_path());
    write_file(folder_ / name, text);
  }

  Outcome shell(const std::string& script) const {
    write_file(scratch_ / "script",
               "export PATH='" TILEHOST_BUILD "/bin':$PATH TILEHOST_CACHE=\"$PWD/cache\" LC_ALL=C\n" + script);
    const std::string command = "cd '" + folder_.string() + "' && bash -e ../script >../out 2>../err </dev/null";
    const int status = std::system(command.c_str());
    return {WEXITSTATUS(status), read_file(scratch_ / "out"), read_file(scratch_ / "err")};
  }

  // What a script prints, given that it succeeds with nothing on standard error.
  std::string output(const std::string& script) const {
    const Outcome outcome = shell(script);
    EXPECT_EQ(outcome.status, 0) << script << "\n" << outcome.out;
    EXPECT_EQ(outcome.err, "") << script;
    return outcome.out;
  }

 private:
  Scratch scratch_;
  Path folder_ = scratch_ / "my kernels";
};

// `show(count)` prints the first word of each of `count` cache lines of `device`.
inline constexpr std::string_view kHostHelpers = R"(
#include <stdio.h>
#include <acl/acl.h>
static int* make_buffer() {
  void* buffer;
  aclInit(nullptr);
  aclrtMalloc(&buffer, 8192, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMemset(buffer, 8192, 0, 8192);
  return (int*)buffer;
}
static int* const device = make_buffer();
[[maybe_unused]] static void show(int count) {
  int host[2048];
  aclrtSynchronizeStream(nullptr);
  aclrtMemcpy(host, sizeof host, device, sizeof host, ACL_MEMCPY_DEVICE_TO_HOST);
  for (int i = 0; i < count; ++i) printf("%d%c", host[32 * i], i + 1 < count ? ' ' : '\n');
}
)";

}  // namespace tilehost::driver
