tilehost_test(xetla tilehost_xetla_headers)
target_compile_options(xetla_test PRIVATE -Wno-psabi)
add_test(NAME xetla_example COMMAND tilehost_cli run "${PROJECT_SOURCE_DIR}/examples/xetla_quantized_layer.cpp")
add_test(NAME xetla_language COMMAND tilehost_cli run --arch xe "${CMAKE_CURRENT_SOURCE_DIR}/fixtures/language.cpp")
add_test(NAME xetla_vectors COMMAND tilehost_cli run "${CMAKE_CURRENT_SOURCE_DIR}/fixtures/vectors.cpp")
set_tests_properties(xetla_example xetla_language xetla_vectors PROPERTIES ENVIRONMENT "TILEHOST_CACHE=${PROJECT_BINARY_DIR}/test-cache")
set_tests_properties(xetla_language PROPERTIES
  PASS_REGULAR_EXPRESSION "language.cpp:[0-9]+: error: sub-group 1 writes byte 0 of shared local memory")
