# The model of a large machine (docs/scaling.md), and the benchmarks that it runs.
if(CMAKE_CROSSCOMPILING OR NOT CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  return()
endif()

file(GLOB plugin_sources CONFIGURE_DEPENDS plugin/*.c)
add_library(scale-model MODULE EXCLUDE_FROM_ALL ${plugin_sources})
target_compile_definitions(scale-model PRIVATE _GNU_SOURCE)
target_compile_options(scale-model PRIVATE -O2 -Wall -Wextra)
set_target_properties(scale-model PROPERTIES PREFIX "" OUTPUT_NAME model C_VISIBILITY_PRESET hidden
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}
                      INTERPROCEDURAL_OPTIMIZATION ON)

file(GLOB sources CONFIGURE_DEPENDS ../harness.c ../constructs/floor.c constructs/*.c)
file(GLOB headers CONFIGURE_DEPENDS ../harness.h requests.h constructs/*.h)
foreach(family gcc clang)
  add_custom_command(OUTPUT rows-${family} DEPENDS ${sources} ${headers} VERBATIM
    COMMAND ${HEDDLE_BENCH_${family}} ${bench_flags} ${sources} -lm -o rows-${family})
endforeach()
add_custom_target(scale-programs DEPENDS rows-gcc rows-clang)
add_dependencies(scale-programs scale-model)

# `make bench-scale BENCH='--threads 64 task*'` passes these words on.
add_custom_target(bench-scale USES_TERMINAL VERBATIM WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
                  COMMAND sh -fc [[exec "$0" --build "$1" $BENCH]]
                          ${PROJECT_SOURCE_DIR}/bench/run_scale.py ${PROJECT_BINARY_DIR})
add_dependencies(bench-scale scale-programs runtime)
