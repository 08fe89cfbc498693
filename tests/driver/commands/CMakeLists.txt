tilehost_test(commands tilehost_driver)
add_dependencies(commands_test commands)
target_compile_definitions(commands_test PRIVATE
  TILEHOST_BUILD="${PROJECT_BINARY_DIR}" TILEHOST_CMAKE="${CMAKE_COMMAND}")
