tilehost_test(pto_rules)
target_compile_definitions(pto_rules_test PRIVATE
  COMPILER="${CMAKE_CXX_COMPILER}" INCLUDES="${PROJECT_BINARY_DIR}/include" FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")
