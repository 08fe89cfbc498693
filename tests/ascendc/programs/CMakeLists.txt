tilehost_test(ascendc_programs tilehost_driver)
add_dependencies(ascendc_programs_test commands)
target_compile_definitions(ascendc_programs_test PRIVATE
  TILEHOST_BUILD="${PROJECT_BINARY_DIR}" TILEHOST_CMAKE="${CMAKE_COMMAND}" TILEHOST_SOURCE="${PROJECT_SOURCE_DIR}")
