# The installed tree, and the stand-in for the Ascend toolkit in both it and the build tree. Every link in it is
# relative, so the tree can be moved.

set(toolkit "${PROJECT_BINARY_DIR}/lib/tilehost/ascend")
file(MAKE_DIRECTORY "${toolkit}/bin" "${toolkit}/include" "${toolkit}/lib64")
file(CREATE_LINK ../../../../bin/tilehost-c++ "${toolkit}/bin/bisheng" SYMBOLIC)
file(CREATE_LINK ../../../../include/tilehost "${toolkit}/include/tilehost" SYMBOLIC)
foreach(name tilehost ascendcl runtime runtime_camodel tiling_api platform c_sec nnopbase
    register graph_base unified_dlog ascendalog ascendc_runtime profapi mmpa ascend_dump error_manager)
  file(CREATE_LINK ../../../libtilehost.so "${toolkit}/lib64/lib${name}.so" SYMBOLIC)
endforeach()
file(GLOB headers CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}/src"
  "${PROJECT_SOURCE_DIR}/src/dialects/ascend/include/*" "${PROJECT_SOURCE_DIR}/src/dialects/pto/include/*"
  "${PROJECT_SOURCE_DIR}/src/dialects/ascendc/include/*")
foreach(header IN LISTS headers)
  cmake_path(GET header FILENAME name)
  file(CREATE_LINK "tilehost/${header}" "${toolkit}/include/${name}" SYMBOLIC)
endforeach()
configure_file("${CMAKE_CURRENT_LIST_DIR}/set_env.sh" "${toolkit}/set_env.sh" COPYONLY)

include(CMakePackageConfigHelpers)
set(package "${PROJECT_BINARY_DIR}/lib/cmake/tilehost")
configure_file("${CMAKE_CURRENT_LIST_DIR}/tilehost-config.cmake" "${package}/tilehost-config.cmake" COPYONLY)
write_basic_package_version_file("${package}/tilehost-config-version.cmake" COMPATIBILITY SameMinorVersion)

file(GLOB language_files CONFIGURE_DEPENDS "${CMAKE_CURRENT_LIST_DIR}/asc/*")
foreach(file IN LISTS language_files)
  cmake_path(GET file FILENAME name)
  configure_file("${file}" "${PROJECT_BINARY_DIR}/lib/cmake/ASC/${name}" COPYONLY)
endforeach()

# The commands look for `lib` and `include` beside `bin`, so these names are fixed.
install(TARGETS tilehost tilehost_cli tilehost_compiler RUNTIME DESTINATION bin LIBRARY DESTINATION lib)
install(DIRECTORY "${PROJECT_SOURCE_DIR}/src/" DESTINATION include/tilehost
  FILES_MATCHING PATTERN "*.hpp" PATTERN "*.h" REGEX "/src/(check|cli|driver|trace)$" EXCLUDE)
install(DIRECTORY "${PROJECT_BINARY_DIR}/lib/tilehost" "${PROJECT_BINARY_DIR}/lib/cmake" DESTINATION lib)
install(DIRECTORY "${PROJECT_BINARY_DIR}/include/tilehost-ascendc" DESTINATION include)
