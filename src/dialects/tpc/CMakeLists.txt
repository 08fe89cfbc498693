add_library(tilehost_tpc_headers INTERFACE)
target_include_directories(tilehost_tpc_headers INTERFACE "${PROJECT_BINARY_DIR}/include/tilehost/dialects/tpc/include")
tilehost_layer(tpc tilehost_tpc_headers)
