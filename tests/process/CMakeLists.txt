# Every case here forks or starts its program again, which an emulator cannot do.
if(CMAKE_CROSSCOMPILING_EMULATOR)
  return()
endif()

set(topics fork life pool folding parting guest confinement memory cancellation)
list(TRANSFORM topics APPEND .c OUTPUT_VARIABLE sources)
heddle_openmp_program(thread-id SOURCES thread_id.c SHARED FAMILIES gcc
                      FLAGS -fno-openmp -Wl,--as-needed)
heddle_openmp_program(process SOURCES process.c ${sources} DEPENDS thread-id-gcc runtime-chaos
                      LIBRARIES -Wl,--enable-new-dtags,-rpath,${CMAKE_CURRENT_BINARY_DIR})
foreach(topic IN LISTS topics)
  heddle_openmp_test(process.${topic} PROGRAM process ARGS /${topic}.c)
endforeach()
heddle_variant_tests(process.pool PROGRAM process ARGS /pool.c VARIANTS chaos)

heddle_openmp_program(large-tls SOURCES large_tls.c)
heddle_openmp_test(process.large_tls PROGRAM large-tls)

set(folder ${CMAKE_CURRENT_BINARY_DIR})
heddle_openmp_program(process-plugin SOURCES plugin.c SHARED)
heddle_openmp_program(static-tls SOURCES static_tls.c SHARED FLAGS -fno-openmp -Wl,--as-needed
                      FAMILIES gcc)
heddle_openmp_program(loading SOURCES loading.c process.c FAMILIES gcc
                      FLAGS -fno-openmp -Wl,--as-needed)
foreach(family IN LISTS HEDDLE_TEST_FAMILIES)
  heddle_openmp_test(process.loading.${family}_plugin PROGRAM loading FAMILIES gcc
                     ENVIRONMENT PLUGIN=${folder}/libprocess-plugin-${family}.so
                                 STATIC_TLS_LIBRARY=${folder}/libstatic-tls-gcc.so)
endforeach()

heddle_openmp_program(openblas-stand-in SOURCES openblas_stand_in.c SHARED FAMILIES gcc
                      FLAGS -fno-openmp -Wl,--as-needed)
heddle_openmp_program(openblas SOURCES openblas.c FAMILIES gcc DEPENDS openblas-stand-in-gcc)
heddle_openmp_test(process.openblas PROGRAM openblas FAMILIES gcc
                   ENVIRONMENT STAND_IN=${folder}/libopenblas-stand-in-gcc.so)

# Only clang's sanitizers allow threads after a fork. ThreadSanitizer has a thread of its own,
# which the cases of life.c would count.
heddle_sanitized_programs(process SOURCES process.c fork.c life.c FAMILIES clang)
heddle_variant_tests(process.fork PROGRAM process ARGS /fork.c VARIANTS asan tsan FAMILIES clang)
heddle_variant_tests(process.life PROGRAM process ARGS /life.c VARIANTS asan FAMILIES clang)

add_test(NAME process.named_cases COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/named-cases)
