tilehost_test(fuzz tilehost_driver tilehost_ascendc_headers)
add_dependencies(fuzz_test commands)
target_compile_definitions(fuzz_test PRIVATE TILEHOST_BUILD="${PROJECT_BINARY_DIR}" TILEHOST_SOURCE="${PROJECT_SOURCE_DIR}")
