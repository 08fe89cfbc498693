add_dependencies(tests commands)
add_test(NAME python COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/try-wheel" "${PROJECT_BINARY_DIR}")
set_tests_properties(python PROPERTIES TIMEOUT 1200)
