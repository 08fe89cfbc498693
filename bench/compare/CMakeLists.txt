find_package(CLI11 REQUIRED)
# oneDNN is only a yardstick. Its package file is not used: it would pull in the rest of a conda prefix.
find_path(ONEDNN_INCLUDE_DIR oneapi/dnnl/dnnl.hpp HINTS "${ONEDNN_ROOT}" ENV ONEDNN_ROOT PATH_SUFFIXES include)
find_library(ONEDNN_LIBRARY dnnl HINTS "${ONEDNN_ROOT}" ENV ONEDNN_ROOT PATH_SUFFIXES lib)

add_executable(compare_workloads compare.cpp)
target_link_libraries(compare_workloads PRIVATE tilehost_options fmt::fmt CLI11::CLI11)
set(arguments --tilehost "${PROJECT_BINARY_DIR}/bin/tilehost" --workloads "${PROJECT_SOURCE_DIR}/bench/workloads")

if(ONEDNN_INCLUDE_DIR AND ONEDNN_LIBRARY)
  file(STRINGS "${ONEDNN_INCLUDE_DIR}/oneapi/dnnl/dnnl_version.h" is_version_3 REGEX "DNNL_VERSION_MAJOR +3")
endif()
if(is_version_3)
  add_executable(onednn_workloads onednn.cpp)
  target_include_directories(onednn_workloads SYSTEM PRIVATE "${ONEDNN_INCLUDE_DIR}")
  # It uses the C interface through inline wrappers, and finds its own dependencies at run time.
  target_link_libraries(onednn_workloads PRIVATE "${ONEDNN_LIBRARY}")
  target_link_options(onednn_workloads PRIVATE LINKER:--allow-shlib-undefined)
  list(APPEND arguments --onednn "$<TARGET_FILE:onednn_workloads>")
endif()

add_custom_target(bench COMMAND compare_workloads ${arguments} USES_TERMINAL VERBATIM)
