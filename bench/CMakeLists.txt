# The benchmarks stay out of the default build. Each is built by GCC and by clang against the
# compiler's own runtime, as the programs of users are; bench/run.py then chooses the library.
set(HEDDLE_BENCH_gcc gcc CACHE STRING "GCC, for the benchmarks")
set(HEDDLE_BENCH_clang clang-19 CACHE STRING "clang, for the benchmarks")
set(bench_flags -std=gnu17 -D_GNU_SOURCE -O2 -g -gdwarf-4 -Wall -Wextra -fopenmp -pthread
                -I${CMAKE_CURRENT_SOURCE_DIR} -Wl,--enable-new-dtags)

file(GLOB parts CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(part IN LISTS parts)
  cmake_path(GET part PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
if(CMAKE_CROSSCOMPILING)
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS harness.c constructs/*.c programs/*.c)
file(GLOB headers CONFIGURE_DEPENDS harness.h programs/*.h)
set(one_region ${CMAKE_CURRENT_SOURCE_DIR}/startup/one_region.c)

set(programs)
foreach(family gcc clang)
  add_custom_command(OUTPUT bench-${family} DEPENDS ${sources} ${headers} VERBATIM
    COMMAND ${HEDDLE_BENCH_${family}} ${bench_flags} ${sources} -lm -o bench-${family})
  add_custom_command(OUTPUT one-region-${family} DEPENDS ${one_region} VERBATIM
    COMMAND ${HEDDLE_BENCH_${family}} ${bench_flags} ${one_region} -o one-region-${family})
  list(APPEND programs bench-${family} one-region-${family})
endforeach()

add_library(bare-core MODULE EXCLUDE_FROM_ALL startup/bare_core.c)
set_target_properties(bare-core PROPERTIES OUTPUT_NAME omp-heddle LIBRARY_OUTPUT_DIRECTORY bare)

add_custom_target(bench-programs DEPENDS ${programs})
add_dependencies(bench-programs bare-core)

# `make bench BENCH='--rounds 5 task*'` passes these words on.
set(driver ${CMAKE_CURRENT_SOURCE_DIR}/run.py)
add_custom_target(bench USES_TERMINAL VERBATIM WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
                  COMMAND sh -fc [[exec "$0" --build "$1" $BENCH]] ${driver} ${PROJECT_BINARY_DIR})
add_dependencies(bench bench-programs runtime)
