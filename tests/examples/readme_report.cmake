# The report that the README shows is the one that the example gives.
cmake_minimum_required(VERSION 3.25)

execute_process(COMMAND "${TILEHOST}" run examples/missing_flag.cpp RESULT_VARIABLE status ERROR_VARIABLE report)
file(READ README.md readme)
string(FIND "${readme}" "missing_flag.cpp\n${report}```" found)
if(NOT status EQUAL 66 OR found EQUAL -1)
  message(FATAL_ERROR "status ${status}, and a report that the README does not show:\n${report}")
endif()
