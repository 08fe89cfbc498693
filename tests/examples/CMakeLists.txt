add_test(NAME demo COMMAND tilehost_cli run examples/pto_quantized_layer.cpp)
add_test(NAME missing_flag_fixed COMMAND tilehost_cli run -DFIXED examples/missing_flag.cpp)
add_test(NAME readme_report COMMAND "${CMAKE_COMMAND}" "-DTILEHOST=$<TARGET_FILE:tilehost_cli>"
  -P "${CMAKE_CURRENT_SOURCE_DIR}/readme_report.cmake")
set(programs demo missing_flag_fixed readme_report)

# Each checks its own result, and checking is on.
file(GLOB workloads "${PROJECT_SOURCE_DIR}/bench/workloads/*.cpp")
foreach(workload IN LISTS workloads)
  cmake_path(GET workload STEM name)
  add_test(NAME workload_${name} COMMAND tilehost_cli run -DSIZE=512 "${workload}")
  list(APPEND programs workload_${name})
endforeach()

set_tests_properties(${programs} PROPERTIES
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}" ENVIRONMENT "TILEHOST_CACHE=${PROJECT_BINARY_DIR}/test-cache")
