tilehost_test(sima_ev)
# The model visits every byte.
set_source_files_properties(random_case.cpp PROPERTIES COMPILE_OPTIONS -O1)

add_executable(ev_quantize "${PROJECT_SOURCE_DIR}/examples/ev_quantize.c")
set_target_properties(ev_quantize PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
target_compile_options(ev_quantize PRIVATE -pedantic-errors)
target_link_libraries(ev_quantize PRIVATE tilehost tilehost_options)
add_dependencies(tests ev_quantize)
add_test(NAME sima_ev_from_c COMMAND ev_quantize)
set_tests_properties(sima_ev_from_c PROPERTIES PASS_REGULAR_EXPRESSION "^-128 -64 0 63 127 127\n$")
