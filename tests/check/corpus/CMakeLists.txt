find_package(nlohmann_json REQUIRED)
tilehost_test(corpus tilehost_driver fmt::fmt nlohmann_json::nlohmann_json)
add_dependencies(corpus_test commands)
target_compile_definitions(corpus_test PRIVATE
  TILEHOST_BUILD="${PROJECT_BINARY_DIR}" TILEHOST_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")
