find_package(PkgConfig REQUIRED)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

# Apart from libtilehost, so that the commands start without loading the engine.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(tilehost_driver STATIC ${sources})
target_link_libraries(tilehost_driver PUBLIC tilehost_options fmt::fmt Threads::Threads PRIVATE PkgConfig::xxhash)
set_source_files_properties(build.cpp PROPERTIES COMPILE_DEFINITIONS TILEHOST_SANITIZE="${TILEHOST_SANITIZE}")
