find_package(CLI11 REQUIRED)
add_executable(breadth breadth.cpp chart.cpp)
target_include_directories(breadth PRIVATE ../compare)
target_link_libraries(breadth PRIVATE tilehost_options fmt::fmt CLI11::CLI11)

add_custom_target(bench_breadth
  COMMAND breadth --tilehost "${PROJECT_BINARY_DIR}/bin/tilehost" --chart "${PROJECT_BINARY_DIR}/breadth.svg"
  WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}/kernels"
  DEPENDS commands USES_TERMINAL VERBATIM)
