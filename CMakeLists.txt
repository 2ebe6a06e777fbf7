cmake_minimum_required(VERSION 3.18)
project(offcast LANGUAGES NONE)

set(SUPPORTED "Offcast runs on Linux on x86-64 with glibc 2.28 or newer.")
if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux" OR NOT CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  message(FATAL_ERROR
    "${SUPPORTED} This system is ${CMAKE_SYSTEM_NAME} on ${CMAKE_SYSTEM_PROCESSOR}.")
endif()

enable_language(C)
include(CheckCSourceCompiles)
check_c_source_compiles("
  #include <features.h>
  #if !defined __GLIBC__ || __GLIBC_MINOR__ < 28 || !defined __LP64__
  #error
  #endif
  int main(void) { return 0; }" HAS_GLIBC_2_28)
if(NOT HAS_GLIBC_2_28)
  message(FATAL_ERROR "${SUPPORTED} This system's C library is another, or older.")
endif()

add_subdirectory(native)
