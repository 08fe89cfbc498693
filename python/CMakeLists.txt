# The wheel: the extension, and beside it the tree that `cmake --install` gives. pip runs this file.
cmake_minimum_required(VERSION 3.25)
project(tilehost_python LANGUAGES C CXX)

set(TILEHOST_BUILD "" CACHE PATH "A finished build of this source to package, in place of compiling the library again")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
find_package(fmt REQUIRED)
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS native/*.cpp)
nanobind_add_module(_native NB_SUPPRESS_WARNINGS ${sources})
target_compile_options(_native PRIVATE -Wall -Wextra)
target_link_libraries(_native PRIVATE fmt::fmt ${CMAKE_DL_LIBS})
set_target_properties(_native PROPERTIES INSTALL_RPATH "$ORIGIN/lib")
# With the old kind of run path the interpreter's own applies too, so conda's newer libstdc++ is the one loaded.
target_link_options(_native PRIVATE LINKER:--disable-new-dtags)

if(TILEHOST_BUILD)
  target_include_directories(_native PRIVATE "${TILEHOST_BUILD}/include")
  target_link_libraries(_native PRIVATE "${TILEHOST_BUILD}/lib/libtilehost.so")
  install(SCRIPT "${TILEHOST_BUILD}/cmake_install.cmake")
else()
  set(TILEHOST_TESTS OFF)
  add_subdirectory(.. tilehost)
  target_include_directories(_native PRIVATE "${PROJECT_BINARY_DIR}/tilehost/include")
  target_link_libraries(_native PRIVATE tilehost)
endif()

install(TARGETS _native LIBRARY DESTINATION .)
install(SCRIPT replace_links.cmake)
