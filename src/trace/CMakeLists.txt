find_package(nlohmann_json REQUIRED)
tilehost_layer(trace nlohmann_json::nlohmann_json)
