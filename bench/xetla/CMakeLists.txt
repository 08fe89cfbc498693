# bench/compare looks for oneDNN 3.
if(TARGET onednn_workloads)
  add_library(xetla_yardstick STATIC onednn.cpp)
  target_include_directories(xetla_yardstick SYSTEM PRIVATE "${ONEDNN_INCLUDE_DIR}")
  cmake_path(GET ONEDNN_LIBRARY PARENT_PATH folder)
  add_custom_command(OUTPUT xetla_gemm
    COMMAND tilehost_compiler "${CMAKE_CURRENT_SOURCE_DIR}/gemm.cpp" "$<TARGET_FILE:xetla_yardstick>" "${ONEDNN_LIBRARY}"
      "-Wl,-rpath,${folder}" -Wl,--allow-shlib-undefined -o xetla_gemm
    DEPENDS commands tilehost xetla_yardstick gemm.cpp problem.hpp)
  add_custom_target(bench_xetla COMMAND ./xetla_gemm DEPENDS xetla_gemm USES_TERMINAL)
endif()
