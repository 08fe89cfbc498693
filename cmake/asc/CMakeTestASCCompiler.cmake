if(NOT EXISTS "${CMAKE_ASC_COMPILER}")
  message(FATAL_ERROR "The Ascend C compiler '${CMAKE_ASC_COMPILER}' does not exist; build tilehost first")
endif()
set(CMAKE_ASC_COMPILER_WORKS TRUE)
