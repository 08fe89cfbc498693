find_package(Boost REQUIRED COMPONENTS context)

add_library(tilehost_xetla_headers INTERFACE)
target_include_directories(tilehost_xetla_headers INTERFACE "${PROJECT_BINARY_DIR}/include/tilehost/dialects/xetla/include")
tilehost_layer(xetla Boost::context)
