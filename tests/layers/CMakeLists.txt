set(check "-DARCHITECTURE=${PROJECT_SOURCE_DIR}/docs/architecture.md" -P "${CMAKE_CURRENT_SOURCE_DIR}/check_includes.cmake")
add_test(NAME layers COMMAND "${CMAKE_COMMAND}" "-DSOURCE=${PROJECT_SOURCE_DIR}/src" ${check})

# A tree in which each file of `device` reaches upward in another way, and one folder has no row.
set(tree "${CMAKE_CURRENT_BINARY_DIR}/tangled")
foreach(header check/checker.hpp dialects/ascend/include/acl/acl.h ev.h stray/file.cpp)
  file(WRITE "${tree}/${header}" "")
endforeach()
file(WRITE "${tree}/device/a.cpp" "#include \"tilehost/check/checker.hpp\"\n")
file(WRITE "${tree}/device/b.cpp" "#  include \"../check/checker.hpp\"\n")
file(WRITE "${tree}/device/c.cpp" "#include <acl/acl.h>\n")
file(WRITE "${tree}/device/d.cpp" "#include <tilehost/ev.h>\n")
add_test(NAME layers_refuse COMMAND "${CMAKE_COMMAND}" "-DSOURCE=${tree}" ${check})
set_tests_properties(layers_refuse PROPERTIES PASS_REGULAR_EXPRESSION
  "a.cpp: device may not use check.*b.cpp.*c.cpp: device may not use dialects/ascend.*d.cpp.*stray has no row")
