set(sources generate.c main.c regions.c tasks.c)
set(settings OMP_CANCELLATION=true OMP_MAX_TASK_PRIORITY=3)
set(chaos ${PROJECT_BINARY_DIR}/variants/chaos)

heddle_openmp_program(random SOURCES ${sources} DEPENDS runtime-chaos)
heddle_openmp_test(random PROGRAM random ARGS 1 2000 ENVIRONMENT ${settings})
heddle_openmp_test(random.chaos PROGRAM random ARGS 10000 600 RUNTIME ${chaos}
                   ENVIRONMENT ${settings})
heddle_openmp_test(random.chaos.passive PROGRAM random ARGS 20000 600 RUNTIME ${chaos}
                   ENVIRONMENT ${settings} OMP_WAIT_POLICY=passive)
foreach(sanitizer asan tsan)
  heddle_sanitized_test(random ${sanitizer} SOURCES ${sources} ARGS 30000 300
                        ENVIRONMENT ${settings})
endforeach()

# `make soak DURATION=1200` runs fresh seeds for that many seconds.
list(TRANSFORM HEDDLE_TEST_FAMILIES PREPEND random- OUTPUT_VARIABLE programs)
add_custom_target(soak USES_TERMINAL VERBATIM
  COMMAND env ${settings} ${CMAKE_CURRENT_SOURCE_DIR}/soak ${chaos} ${programs})
add_dependencies(soak ${programs})
