// tilehost-c++ in other people's builds.
#include "driver/commands/workspace.hpp"

namespace tilehost::driver {
namespace {

using testing::HasSubstr;

class Builds : public Workspace {
 protected:
  Builds() {
    write("host.hpp", kHostHelpers);
    write("kernel.cpp", R"(
template <int N> __global__ void put(__gm__ int* out) { *out = N + __CCE_AICORE__; }
template <int N> void launch(int* out) { put<N><<<1, nullptr, nullptr>>>(out); }
template void launch<1000>(int*);
)");
    write("main.cpp", R"(#include "host.hpp"
template <int N> void launch(int* out);
int main() { launch<1000>(device); show(1); })");
  }
};

TEST_F(Builds, ObjectsArchivesAndSharedLibrariesLinkWithPlainHostCode) {
  EXPECT_EQ(output(R"(
    tilehost-c++ -xcce --cce-aicore-arch=dav-c220-vec -Xhost-start -Xhost-end -mllvm -cce-aicore-addr-transform \
      -std=c++17 -O2 -Wall -Wextra -Werror -fPIC -c kernel.cpp
    tilehost-c++ -xc++ -std=c++17 -include stdint.h -c main.cpp
    tilehost-c++ main.o kernel.o && ./a.out
    ar rcs libarchive.a kernel.o && tilehost-c++ main.o -L. -larchive -Wl,--gc-sections && ./a.out
    tilehost-c++ --cce-fatobj-link -shared -s kernel.o -o libshared.so
    tilehost-c++ main.o -L. -lshared -lascendcl -lruntime -Wl,-rpath,'$ORIGIN' && ./a.out
    tilehost run main.cpp libarchive.a
    tilehost run main.cpp libshared.so)"),
            "1220\n1220\n1220\n1220\n1220\n");
}

TEST_F(Builds, AKernelIsLaunchedFromAnotherFile) {
  write("a.cpp", "__global__ void put(__gm__ int* out) { *out = 3; }");
  write("b.cpp",
        "#include \"host.hpp\"\n__global__ void put(__gm__ int*);\nint main() { put<<<1>>>(device); show(1); }");
  EXPECT_EQ(output("tilehost run a.cpp b.cpp"), "3\n");
}

TEST_F(Builds, AnInstantiationChoosesTheMoreSpecializedOverload) {
  write("a.cpp", R"(__global__ void put(__gm__ int* out, int value) { *out = value; }
template <int N, typename T> void launch(int* out, T, int) { put<<<1>>>(out, N); }
template <int N> void launch(int* out, float, int) { put<<<1>>>(out, -N); }
template void launch<1, float>(int*, float, int);
template void launch<2>(int* out, float, int);)");
  write("b.cpp", R"(#include "host.hpp"
template <int N, typename T> void launch(int*, T, int);
template <int N> void launch(int*, float, int);
int main() { launch<1, float>(device, 0, 0); launch<2>(device + 32, 0.0F, 0); show(2); })");
  EXPECT_EQ(output("tilehost run -O3 a.cpp b.cpp"), "1 -2\n");
}

TEST_F(Builds, RelocatableDeviceCodeSharesFunctionsAndVariables) {
  write("next.cpp", "int total = 5;\n__aicore__ int next() { return ++total; }");
  write("a.cpp", R"(int next();
static __global__ void put(__gm__ int* out) { *out = 100 + next(); }
void launch(int* out) { put<<<1>>>(out); })");
  write("b.cpp", R"(#include "host.hpp"
int next();
void launch(int* out);
static __global__ void put(__gm__ int* out) { *out = 200 + next(); }
int main() { launch(device); put<<<1>>>(device + 32); show(2); })");
  EXPECT_THAT(shell("tilehost-c++ -c a.cpp").err, HasSubstr("compile both with -dc"));
  EXPECT_EQ(output("tilehost-c++ -dc next.cpp a.cpp b.cpp; ar rcs lib.a next.o; tilehost-c++ a.o b.o lib.a; ./a.out"),
            "106 207\n");
}

TEST_F(Builds, DependencyFilesListTheHeadersOfBothKindsOfCore) {
  write("cube.hpp", "");
  write("k.cpp", "#ifdef __DAV_CUBE__\n#include \"cube.hpp\"\n#endif\n__global__ void k() {}\n");
  const std::string rules = output("mkdir out; tilehost-c++ -MMD -c k.cpp -o out/k.o; cat out/k.d");
  EXPECT_THAT(rules, testing::StartsWith("out/k.o: k.cpp"));
  EXPECT_THAT(rules, HasSubstr("cube.hpp"));
}

TEST_F(Builds, AMovedInstallationServesFindPackageAndTheToolkitRecipe) {
  write("package/CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.25)
project(user CXX)
find_package(tilehost REQUIRED)
tilehost_add_kernels(kernels SHARED ARCH a5 SOURCES ../kernel.cpp)
add_executable(user ../main.cpp)
target_link_libraries(user PRIVATE kernels))");
  write("toolkit/CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.25)
project(user C CXX)
add_library(kernels SHARED ../kernel.cpp)
target_compile_options(kernels PRIVATE -xcce --cce-aicore-arch=dav-c220-cube)
add_executable(user ../main.cpp)
target_include_directories(user PRIVATE $ENV{ASCEND_HOME_PATH}/include)
target_link_directories(user PRIVATE $ENV{ASCEND_HOME_PATH}/lib64)
target_link_libraries(user PRIVATE kernels ascendcl runtime))");
  EXPECT_EQ(output("cmake='" TILEHOST_CMAKE "'; \"$cmake\" --install '" TILEHOST_BUILD R"(' --prefix first >log
    mv first moved
    build() { "$cmake" -G Ninja -S $1 -B $1/build "${@:2}" >log; "$cmake" --build $1/build >log || cat log; $1/build/user; }
    build package -DCMAKE_PREFIX_PATH="$PWD/moved"
    source moved/lib/tilehost/ascend/set_env.sh
    CC=bisheng CXX=bisheng build toolkit
    ldd package/build/user toolkit/build/user | grep -c 'libtilehost.so => .*/moved/')"),
            "1310\n1220\n2\n");
}

}  // namespace
}  // namespace tilehost::driver
