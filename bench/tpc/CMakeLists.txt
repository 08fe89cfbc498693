file(GLOB kernels CONFIGURE_DEPENDS *.c)
add_custom_target(bench_tpc
  COMMAND tilehost_cli run -std=c++20 --arch gaudi2 "${CMAKE_CURRENT_SOURCE_DIR}/host.cpp" ${kernels}
  DEPENDS commands USES_TERMINAL)
