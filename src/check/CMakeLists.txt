find_package(nlohmann_json REQUIRED)
find_library(TILEHOST_LIBDW dw REQUIRED)
tilehost_layer(check tilehost_simd nlohmann_json::nlohmann_json "${TILEHOST_LIBDW}" ${CMAKE_DL_LIBS})
