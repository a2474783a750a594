# constructs/ holds the cases that a GPU can run too, and cases/ the rest.
file(GLOB sources CONFIGURE_DEPENDS constructs/*.c cases/*.c cases/*.cpp)

heddle_openmp_program(host SOURCES ${sources} DEPENDS runtime-chaos)
heddle_sanitized_programs(host SOURCES ${sources})

# With cancellation on, the runtime leaves its fast paths, so every case runs both ways.
heddle_variant_tests(host PROGRAM host ARGS -/cancel.c ENVIRONMENT OMP_CANCELLATION=false)
heddle_variant_tests(host.cancellable PROGRAM host ENVIRONMENT OMP_CANCELLATION=true)
heddle_openmp_test(host.passive PROGRAM host ARGS -/cancel.c ENVIRONMENT OMP_WAIT_POLICY=passive)
# The build with random delays also folds and unfolds at random.
heddle_variant_tests(host.folded PROGRAM host ARGS -/cancel.c VARIANTS product chaos
                     ENVIRONMENT HEDDLE_FOLD=always)
heddle_openmp_test(host.64_threads PROGRAM host ENVIRONMENT CHECK_THREADS=64 OMP_CANCELLATION=true)
heddle_openmp_test(host.256_threads PROGRAM host FAMILIES gcc
                   ENVIRONMENT CHECK_THREADS=256 OMP_CANCELLATION=true)
heddle_openmp_test(host.256_threads PROGRAM host FAMILIES clang ARGS /constructs/
                   ENVIRONMENT CHECK_THREADS=256)

set(with_fortran gcc)
if(HEDDLE_TEST_clang_Fortran)
  list(APPEND with_fortran clang)
endif()
heddle_openmp_program(host-fortran SOURCES constructs.f90 FAMILIES ${with_fortran})
heddle_openmp_test(host.fortran PROGRAM host-fortran FAMILIES ${with_fortran})

if(gcc IN_LIST HEDDLE_TEST_FAMILIES AND clang IN_LIST HEDDLE_TEST_FAMILIES)
  heddle_openmp_program(mixed-part SOURCES mixed/part.c FAMILIES clang SHARED)
  heddle_openmp_program(mixed SOURCES mixed/mixed.c mixed/critical.c mixed/part.c mixed/part.f90
                        FAMILIES gcc LIBRARIES ${CMAKE_CURRENT_BINARY_DIR}/libmixed-part-clang.so
                        DEPENDS mixed-part-clang)
  heddle_openmp_test(host.mixed PROGRAM mixed FAMILIES gcc)
endif()
