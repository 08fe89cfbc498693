tilehost_test(tpc tilehost_tpc_headers)
target_compile_definitions(tpc_test PRIVATE __gaudi2_plus__)
target_compile_options(tpc_test PRIVATE -Wno-psabi)
add_test(NAME tpc_example COMMAND tilehost_cli run "${PROJECT_SOURCE_DIR}/examples/tpc_stochastic_rounding.cpp" "${PROJECT_SOURCE_DIR}/examples/stochastic_quantize.c")
add_test(NAME tpc_language COMMAND tilehost_cli run --arch gaudi "${CMAKE_CURRENT_SOURCE_DIR}/fixtures/language_host.cpp" "${CMAKE_CURRENT_SOURCE_DIR}/fixtures/language.c")
foreach(checking IN ITEMS "" --no-check)
  add_test(NAME tpc_edges${checking} COMMAND tilehost_cli run ${checking} --arch gaudi2 "${CMAKE_CURRENT_SOURCE_DIR}/fixtures/edges_host.cpp" "${CMAKE_CURRENT_SOURCE_DIR}/fixtures/edges.c")
endforeach()
add_test(NAME tpc_vectors COMMAND tilehost_cli run --arch gaudi2 "${CMAKE_CURRENT_SOURCE_DIR}/fixtures/vectors_host.cpp" "${CMAKE_CURRENT_SOURCE_DIR}/fixtures/vectors.c")
set_tests_properties(tpc_example tpc_language tpc_vectors tpc_edges tpc_edges--no-check PROPERTIES ENVIRONMENT "TILEHOST_CACHE=${PROJECT_BINARY_DIR}/test-cache")

set(kernel "${PROJECT_SOURCE_DIR}/bench/tpc/add.c")
add_custom_command(OUTPUT add_kernel.bin
  COMMAND tilehost_compiler -Wall -Werror -march=gaudi2 -O2 -c "${kernel}" -o add_kernel.bin
  DEPENDS tilehost tilehost_compiler "${kernel}")
target_sources(tpc_test PRIVATE add_kernel.bin)
target_compile_definitions(tpc_test PRIVATE ADD_KERNEL_OBJECT="${CMAKE_CURRENT_BINARY_DIR}/add_kernel.bin")

add_test(NAME tpc_glue_in_cxx11
  COMMAND tilehost_compiler -std=c++11 -Wall -Werror -fsyntax-only "${CMAKE_CURRENT_SOURCE_DIR}/fixtures/old_glue.cpp")
