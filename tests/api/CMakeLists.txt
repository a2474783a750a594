# These use Heddle's omp.h, since the compilers' own lack the newer routines.
set(flags -I${PROJECT_SOURCE_DIR}/src)
heddle_openmp_program(api-routines AGAINST_HEDDLE FLAGS ${flags}
                      SOURCES affinity.c allocators.c containers.cpp controls.c devices.c)
heddle_openmp_test(api.routines PROGRAM api-routines)

heddle_openmp_program(api-entries AGAINST_HEDDLE FAMILIES gcc FLAGS ${flags}
                      SOURCES atomics.c extensions.c target.c)
heddle_openmp_test(api.entries PROGRAM api-entries FAMILIES gcc)

heddle_openmp_program(api-threadprivate FAMILIES clang FLAGS -fnoopenmp-use-tls
                      SOURCES threadprivate.cpp)
heddle_openmp_test(api.threadprivate PROGRAM api-threadprivate FAMILIES clang)

foreach(width 4 8)
  set(flags)
  if(width EQUAL 8)
    set(flags -fdefault-integer-8)
  endif()
  heddle_openmp_program(api-fortran${width} FAMILIES gcc FLAGS ${flags} SOURCES bindings.F90)
  heddle_openmp_test(api.fortran${width} PROGRAM api-fortran${width} FAMILIES gcc
                     ENVIRONMENT OMP_PLACES=threads)
endforeach()

if(CMAKE_CROSSCOMPILING)
  return()
endif()

# flang has no runtime of its own on Debian, so this program links to Heddle.
find_program(HEDDLE_TEST_FLANG flang-22)
if(HEDDLE_TEST_FLANG)
  add_custom_command(OUTPUT api-fortran-clang DEPENDS bindings.F90 VERBATIM
    COMMAND ${HEDDLE_TEST_FLANG} -fopenmp -fopenmp-version=52 -w
            ${CMAKE_CURRENT_SOURCE_DIR}/bindings.F90
            -L${HEDDLE_LIB_DIR} -lomp-heddle -o api-fortran-clang)
  add_custom_target(api-flang DEPENDS api-fortran-clang)
  add_dependencies(api-flang runtime)
  add_dependencies(tests api-flang)
  heddle_openmp_test(api.flang PROGRAM api-fortran FAMILIES clang ENVIRONMENT OMP_PLACES=threads)
endif()

heddle_fuzz_test(api.fuzz PROGRAM affinity-format-fuzz FLAGS -O1 ARGS -runs=50000 -max_len=256
                 SOURCES fuzz_affinity_format.c ${PROJECT_SOURCE_DIR}/src/core/affinity_format.c)
