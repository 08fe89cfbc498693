find_package(benchmark QUIET)
if(NOT benchmark_FOUND)
  return()
endif()

# sweep_FAMILY has the rows of one file, and instruction_sweep has all. The `sweep` target runs that.
add_library(sweep_main OBJECT main.cpp)
target_link_libraries(sweep_main PUBLIC tilehost tilehost_options tilehost_pto_headers benchmark::benchmark fmt::fmt)
add_executable(instruction_sweep)
target_link_libraries(instruction_sweep PRIVATE sweep_main)

file(GLOB families CONFIGURE_DEPENDS *.cpp)
list(FILTER families EXCLUDE REGEX "/main\\.cpp$")
foreach(source IN LISTS families)
  cmake_path(GET source STEM family)
  add_library(sweep_${family}_rows OBJECT "${source}")
  target_link_libraries(sweep_${family}_rows PRIVATE sweep_main)
  add_executable(sweep_${family})
  target_link_libraries(sweep_${family} PRIVATE sweep_main sweep_${family}_rows)
  target_link_libraries(instruction_sweep PRIVATE sweep_${family}_rows)
endforeach()

add_custom_target(sweep COMMAND instruction_sweep USES_TERMINAL)
