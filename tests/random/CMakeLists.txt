set(sources generate.c habits.c main.c regions.c tasks.c)
heddle_openmp_program(random SOURCES ${sources} DEPENDS runtime-chaos)
heddle_sanitized_programs(random SOURCES ${sources})

# Cancellation and priorities each take the runtime off its fast paths.
heddle_variant_tests(random PROGRAM random ARGS 1 300 ENVIRONMENT OMP_CANCELLATION=false)
heddle_variant_tests(random.cancellable PROGRAM random ARGS 1000 300
                     ENVIRONMENT OMP_CANCELLATION=true OMP_MAX_TASK_PRIORITY=3)
heddle_variant_tests(random.passive PROGRAM random ARGS 2000 300 VARIANTS chaos
                     ENVIRONMENT OMP_WAIT_POLICY=passive HEDDLE_BARRIER=tree)
heddle_variant_tests(random.folded PROGRAM random ARGS 3000 300 VARIANTS product chaos
                     ENVIRONMENT HEDDLE_FOLD=always OMP_MAX_TASK_PRIORITY=3)

heddle_openmp_test(random.64_threads PROGRAM random ARGS 3000 100
                   ENVIRONMENT CHECK_THREADS=64 OMP_MAX_TASK_PRIORITY=3)
heddle_openmp_test(random.256_threads PROGRAM random ARGS 4000 24
                   ENVIRONMENT CHECK_THREADS=256 OMP_CANCELLATION=true)

if(NOT HEDDLE_TEST_AGAINST_HEDDLE AND NOT CMAKE_CROSSCOMPILING)
  foreach(family IN LISTS HEDDLE_TEST_FAMILIES)
    add_test(NAME random.peer.${family} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/against-peer
             ${HEDDLE_LIB_DIR} ${CMAKE_CURRENT_BINARY_DIR}/random-${family} 1 24)
    set_tests_properties(random.peer.${family} PROPERTIES ENVIRONMENT_MODIFICATION "${test_unset}")
  endforeach()
endif()

# `make soak DURATION=1200` runs fresh seeds for that many seconds.
list(TRANSFORM HEDDLE_TEST_FAMILIES PREPEND random- OUTPUT_VARIABLE programs)
add_custom_target(soak USES_TERMINAL VERBATIM
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/soak ${PROJECT_BINARY_DIR}/variants/chaos ${programs})
add_dependencies(soak ${programs})
