add_library(tilehost_ascend_headers INTERFACE)
target_include_directories(tilehost_ascend_headers INTERFACE "${PROJECT_BINARY_DIR}/include/tilehost/dialects/ascend/include")
tilehost_layer(ascend tilehost_ascend_headers)
# -O2 does not vectorize the loops that unpack parameters.
set_source_files_properties(fixpipe.cpp PROPERTIES COMPILE_OPTIONS -O3)
