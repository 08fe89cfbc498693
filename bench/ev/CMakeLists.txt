add_executable(ev_sweep ev_sweep.cpp)
target_link_libraries(ev_sweep PRIVATE tilehost tilehost_options fmt::fmt)

# Only where bench/compare found oneDNN 3.
if(TARGET onednn_workloads)
  add_executable(ev_bench ev_bench.cpp)
  target_include_directories(ev_bench SYSTEM PRIVATE "${ONEDNN_INCLUDE_DIR}")
  target_link_libraries(ev_bench PRIVATE tilehost tilehost_options fmt::fmt "${ONEDNN_LIBRARY}")
  target_link_options(ev_bench PRIVATE LINKER:--allow-shlib-undefined)
endif()
