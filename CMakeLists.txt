cmake_minimum_required(VERSION 3.25)
project(Heddle VERSION 0.1.0 DESCRIPTION "An OpenMP runtime" LANGUAGES C)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 17)
set(CMAKE_C_EXTENSIONS ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
option(HEDDLE_TESTS "Set up the tests and benchmarks" ON)

# The build tree has the layout of an installed one: bin/, include/heddle/ and lib/heddle/.
set(HEDDLE_BIN_DIR ${PROJECT_BINARY_DIR}/bin)
set(HEDDLE_LIB_DIR ${PROJECT_BINARY_DIR}/lib/heddle)
set(HEDDLE_INCLUDE_DIR ${PROJECT_BINARY_DIR}/include/heddle)

# Every C target of the product links this.
add_library(heddle_options INTERFACE)
target_include_directories(heddle_options INTERFACE src include)
target_compile_definitions(heddle_options INTERFACE _GNU_SOURCE
                           HEDDLE_VERSION="${PROJECT_VERSION}")
target_compile_options(heddle_options INTERFACE -Wall -Wextra -fvisibility=hidden)

if(WIN32)
  include(cmake/windows.cmake)
  return()
endif()

include(CheckSymbolExists)
check_symbol_exists(__GLIBC__ features.h HEDDLE_GLIBC)
if(CMAKE_SYSTEM_NAME STREQUAL Linux AND NOT HEDDLE_GLIBC)
  set(HEDDLE_MUSL ON)
endif()

include(cmake/libraries.cmake)
include(cmake/old_glibc.cmake)
include(cmake/runtime.cmake)
include(cmake/stubs.cmake)

set(HEDDLE_GPU_ARCH sm_70 CACHE STRING "The oldest GPU that programs are built for: sm_70 or later")

enable_testing()
file(GLOB parts CONFIGURE_DEPENDS src/*/CMakeLists.txt)
if(HEDDLE_TESTS)
  file(GLOB checks CONFIGURE_DEPENDS tests/CMakeLists.txt bench/CMakeLists.txt
       models/CMakeLists.txt)
endif()
foreach(part IN LISTS parts checks)
  cmake_path(GET part PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()

include(cmake/install.cmake)
