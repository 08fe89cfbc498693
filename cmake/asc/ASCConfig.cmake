# find_package(ASC), before project(), makes ASC a language whose compiler is tilehost-c++.

get_filename_component(ASC_PREFIX "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
list(APPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_LIST_DIR}")

# Projects name the toolkit's headers and libraries through this variable.
set(ENV{ASCEND_HOME_PATH} "${ASC_PREFIX}/lib/tilehost/ascend")
