if(CMAKE_CROSSCOMPILING)
  return() # These tests need the target's hwloc.
endif()
set(src ${PROJECT_SOURCE_DIR}/src)

# The topology code by itself.
add_executable(topo-test EXCLUDE_FROM_ALL machines.c discovery.c settings.c properties.c system.c
               ${src}/sync/shape.c)
target_include_directories(topo-test PRIVATE ../host)
target_link_libraries(topo-test PRIVATE check heddle_lower_layers)
target_link_options(topo-test PRIVATE LINKER:--wrap=syscall,--wrap=sched_getaffinity)
add_test(NAME topo.placement COMMAND topo-test)

add_library(other-hwloc SHARED EXCLUDE_FROM_ALL other_hwloc.c)
add_dependencies(tests topo-test)

heddle_openmp_program(topo-teams SOURCES binding.c scheduling.c shapes.c
  DEPENDS other-hwloc
  LIBRARIES -rdynamic
  FLAGS "-DOTHER_HWLOC=\"$<TARGET_FILE:other-hwloc>\"")
heddle_openmp_test(topo.teams PROGRAM topo-teams)

add_test(NAME topo.command
         COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/command_test.py $<TARGET_FILE:heddle>)
add_test(NAME topo.mpi COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/mpi_test $<TARGET_FILE:heddle>)
set_tests_properties(topo.mpi PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 300)

file(GLOB fuzzed CONFIGURE_DEPENDS ${src}/topo/*.c)
file(GLOB headers CONFIGURE_DEPENDS ${src}/topo/*.h)
heddle_fuzz_test(topo.fuzz PROGRAM places-fuzz
                 SOURCES fuzz_places.c ${fuzzed} ${src}/os/mask.c
                 FLAGS -O1 $<TARGET_FILE:heddle_lower_layers> $<TARGET_FILE:heddle_hwloc>
                 DEPENDS ${headers} heddle_lower_layers
                 ARGS -runs=5000 -max_len=64 -dict=${CMAKE_CURRENT_SOURCE_DIR}/fuzz_places.dict)
