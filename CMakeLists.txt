cmake_minimum_required(VERSION 3.25)
project(tilehost VERSION 0.1.0 LANGUAGES C CXX)

option(TILEHOST_NATIVE_ONLY "Build the engine for this CPU alone: quicker to compile, not portable" OFF)
option(TILEHOST_TESTS "Define the test and benchmark targets" ON)
set(TILEHOST_SANITIZE "" CACHE STRING "The sanitizers to build with, as -fsanitize takes them")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

# The build tree has the shape of an installed one, so the driver finds both the same way.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/include")
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/src" "${PROJECT_BINARY_DIR}/include/tilehost" SYMBOLIC)

include(cmake/layers.cmake)
add_subdirectory(src)

if(TILEHOST_TESTS)
  enable_testing()
  include(cmake/testing.cmake)
  add_subdirectory(tests EXCLUDE_FROM_ALL)
  add_subdirectory(bench EXCLUDE_FROM_ALL)
endif()
