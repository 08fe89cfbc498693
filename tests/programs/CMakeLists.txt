tilehost_test(programs tilehost_driver)
add_dependencies(programs_test commands)
target_compile_definitions(programs_test PRIVATE
  TILEHOST_BUILD="${PROJECT_BINARY_DIR}" TILEHOST_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")
