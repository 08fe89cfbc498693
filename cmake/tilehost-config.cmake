# find_package(tilehost) gives:
#   tilehost::tilehost       The library and its headers, for host code.
#   tilehost_add_kernels(NAME [STATIC|SHARED] [ARCH a2a3|a5] [CORE vec|cube|mix] SOURCES file...)
#   tilehost_add_executable(NAME [ARCH ...] [CORE ...] SOURCES file...)
#   tilehost_COMMAND, tilehost_COMPILER, tilehost_ASCEND_HOME

get_filename_component(tilehost_PREFIX "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
set(tilehost_COMMAND "${tilehost_PREFIX}/bin/tilehost")
set(tilehost_COMPILER "${tilehost_PREFIX}/bin/tilehost-c++")
set(tilehost_ASCEND_HOME "${tilehost_PREFIX}/lib/tilehost/ascend")

if(NOT TARGET tilehost::tilehost)
  add_library(tilehost::tilehost SHARED IMPORTED)
  set_target_properties(tilehost::tilehost PROPERTIES
    IMPORTED_LOCATION "${tilehost_PREFIX}/lib/libtilehost.so"
    IMPORTED_SONAME libtilehost.so
    INTERFACE_COMPILE_FEATURES cxx_std_17
    INTERFACE_INCLUDE_DIRECTORIES "${tilehost_ASCEND_HOME}/include"
    TILEHOST_COMPILER "${tilehost_COMPILER}")
endif()

# The project keeps its own compiler; tilehost-c++ goes in front of it for this target alone.
function(_tilehost_compile_kernels target arch core)
  get_target_property(compiler tilehost::tilehost TILEHOST_COMPILER)
  set(launcher "${compiler}")
  if(arch)
    list(APPEND launcher "--arch=${arch}")
  endif()
  if(core)
    list(APPEND launcher "--core=${core}")
  endif()
  set_target_properties(${target} PROPERTIES CXX_COMPILER_LAUNCHER "${launcher};--compiler")
  target_link_libraries(${target} PUBLIC tilehost::tilehost)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.(cce|asc)$")
  if(sources)
    set_source_files_properties(${sources} PROPERTIES LANGUAGE CXX COMPILE_OPTIONS -xcce)
  endif()
endfunction()

function(tilehost_add_kernels target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "ARCH;CORE" "SOURCES")
  add_library(${target} ${arg_UNPARSED_ARGUMENTS} ${arg_SOURCES})
  _tilehost_compile_kernels(${target} "${arg_ARCH}" "${arg_CORE}")
endfunction()

function(tilehost_add_executable target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "ARCH;CORE" "SOURCES")
  add_executable(${target} ${arg_UNPARSED_ARGUMENTS} ${arg_SOURCES})
  _tilehost_compile_kernels(${target} "${arg_ARCH}" "${arg_CORE}")
endfunction()
