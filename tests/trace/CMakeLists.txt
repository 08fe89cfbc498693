find_package(nlohmann_json REQUIRED)
tilehost_test(timeline tilehost_driver nlohmann_json::nlohmann_json)
add_dependencies(timeline_test commands)
target_compile_definitions(timeline_test PRIVATE TILEHOST_BUILD="${PROJECT_BINARY_DIR}")
