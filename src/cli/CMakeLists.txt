find_package(CLI11 REQUIRED)

function(tilehost_command target name)
  add_executable(${target} ${ARGN})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name})
  target_link_libraries(${target} PRIVATE tilehost_driver)
  target_compile_definitions(${target} PRIVATE TILEHOST_VERSION="${PROJECT_VERSION}")
endfunction()

tilehost_command(tilehost_compiler tilehost-c++ compiler_main.cpp)
tilehost_command(tilehost_cli tilehost main.cpp commands.cpp)
target_link_libraries(tilehost_cli PRIVATE CLI11::CLI11 ${CMAKE_DL_LIBS})
# Optimising the option parser takes longer than it could ever save.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)

add_custom_target(commands DEPENDS tilehost tilehost_cli tilehost_compiler)

include("${PROJECT_SOURCE_DIR}/cmake/install.cmake")
