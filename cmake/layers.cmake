# What every target of ours is compiled with, and how a folder becomes part of libtilehost.

find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(hwy REQUIRED)

add_library(tilehost_options INTERFACE)
target_include_directories(tilehost_options INTERFACE "${PROJECT_BINARY_DIR}/include")
# Contraction would change bits between SIMD targets. Frame pointers give findings their call stacks.
target_compile_options(tilehost_options INTERFACE
  -Wall -Wextra -ffp-contract=off -fno-math-errno -fno-strict-aliasing -fno-omit-frame-pointer
  -fno-semantic-interposition -fno-plt)
if(TILEHOST_SANITIZE)
  target_compile_options(tilehost_options INTERFACE -fsanitize=${TILEHOST_SANITIZE} -fno-sanitize-recover=all -Wno-tsan)
  target_link_options(tilehost_options INTERFACE -fsanitize=${TILEHOST_SANITIZE})
endif()

# For sources that include Highway.
add_library(tilehost_simd INTERFACE)
target_link_libraries(tilehost_simd INTERFACE hwy::hwy)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  target_compile_options(tilehost_options INTERFACE -march=x86-64-v2)
  # Three targets: AVX3, AVX2 and SSE4. Lower bits are the later AVX-512 variants.
  target_compile_definitions(tilehost_simd INTERFACE
    HWY_DISABLE_PCLMUL_AES "HWY_DISABLED_TARGETS=(~(HWY_AVX3|HWY_AVX2|HWY_SSE4))")
else()
  # The kernels keep arrays of vectors, so they need vectors of a fixed size, and of at least 16 bytes.
  target_compile_definitions(tilehost_simd INTERFACE
    "HWY_DISABLED_TARGETS=(HWY_SCALAR|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV)" HWY_BROKEN_EMU128=0)
endif()
if(TILEHOST_NATIVE_ONLY)
  target_compile_options(tilehost_simd INTERFACE -march=native)
  target_compile_definitions(tilehost_simd INTERFACE HWY_COMPILE_ONLY_STATIC)
endif()

# tilehost_layer(NAME [LIBRARY...]): adds every .cpp under the current folder to libtilehost.
function(tilehost_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  if(NOT sources)
    return()
  endif()
  add_library(tilehost_${name} OBJECT ${sources})
  target_link_libraries(tilehost_${name} PRIVATE tilehost_options fmt::fmt ${ARGN})
  target_link_libraries(tilehost PRIVATE tilehost_${name})
endfunction()
