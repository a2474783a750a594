# Builds OpenMP programs with the compilers that users have, and runs them on Heddle.

set(HEDDLE_TEST_FAMILIES gcc clang CACHE STRING "The compiler families that build the tests")
set(HEDDLE_TEST_gcc_C gcc CACHE STRING "GCC's C compiler, for the tests")
set(HEDDLE_TEST_gcc_CXX g++ CACHE STRING "GCC's C++ compiler, for the tests")
set(HEDDLE_TEST_gcc_Fortran gfortran CACHE STRING "GCC's Fortran compiler, for the tests")
set(HEDDLE_TEST_clang_C clang-19 CACHE STRING "LLVM's C compiler, for the tests")
set(HEDDLE_TEST_clang_CXX clang++-19 CACHE STRING "LLVM's C++ compiler, for the tests")
set(HEDDLE_TEST_clang_Fortran "" CACHE STRING "LLVM's Fortran compiler, for the tests; optional")
option(HEDDLE_TEST_AGAINST_HEDDLE "Build all tests with Heddle's omp.h and libraries" OFF)

set(test_flags_C -std=gnu17 -D_GNU_SOURCE -Wall -Wextra)
set(test_flags_CXX -std=gnu++20 -Wall -Wextra)
set(test_flags_Fortran -cpp)
set(test_flags_gcc -Wno-deprecated-openmp -foffload=disable)
set(test_flags_clang -fopenmp-version=51)

# Settings of the person who runs the tests, which would change their results.
set(test_unset OMP_NUM_THREADS OMP_DYNAMIC OMP_NESTED OMP_MAX_ACTIVE_LEVELS OMP_THREAD_LIMIT
               OMP_PROC_BIND OMP_PLACES OMP_SCHEDULE OMP_WAIT_POLICY OMP_DISPLAY_ENV KMP_AFFINITY)
list(TRANSFORM test_unset APPEND "=unset:")

add_library(check OBJECT EXCLUDE_FROM_ALL ${CMAKE_CURRENT_LIST_DIR}/host/check.c)
target_link_libraries(check PRIVATE heddle_options)
set_target_properties(check PROPERTIES POSITION_INDEPENDENT_CODE ON)

# Sets `families` to those of the arguments (default: all) that this build tests with.
function(heddle_test_families)
  set(families ${HEDDLE_TEST_FAMILIES})
  if(ARGN)
    list(JOIN ARGN "|" wanted)
    list(FILTER families INCLUDE REGEX "^(${wanted})$")
  endif()
  set(families ${families} PARENT_SCOPE)
endfunction()

# Compiles one source of a program: sets `object`, and `language` to the source's.
function(heddle_openmp_object target family source)
  cmake_path(ABSOLUTE_PATH source NORMALIZE)
  cmake_path(RELATIVE_PATH source BASE_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE relative)
  string(MAKE_C_IDENTIFIER ${relative} stem)
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${target}.objects)
  set(object ${folder}/${stem}.o)
  set(language C)
  set(depfile DEPFILE ${object}.d)
  set(outputs -MMD -MF ${object}.d -fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=)
  if(source MATCHES "\\.cpp$")
    set(language CXX)
  elseif(source MATCHES "\\.[fF](90)?$")
    set(language Fortran)
    if(NOT HEDDLE_TEST_${family}_Fortran)
      set(family gcc)
    endif()
    set(depfile)
    set(outputs -J${folder})
  endif()
  file(MAKE_DIRECTORY ${folder})
  add_custom_command(OUTPUT ${object} DEPENDS ${source} ${depfile} VERBATIM
    COMMAND ${HEDDLE_TEST_${family}_${language}} -O1 -g1 -I${PROJECT_SOURCE_DIR}/tests/host
            ${test_flags_${language}} ${test_flags_${family}} ${ARGN} ${outputs}
            -c ${source} -o ${object}
    COMMENT "Building ${relative} for ${target}")
  set(object ${object} PARENT_SCOPE)
  set(language ${language} PARENT_SCOPE)
endfunction()

# heddle_openmp_program(NAME SOURCES file... [FAMILIES gcc|clang...] [FLAGS flag...]
#                       [LIBRARIES flag...] [DEPENDS target...] [SHARED] [AGAINST_HEDDLE])
#
# Makes the target and the file NAME-FAMILY (libNAME-FAMILY.so if SHARED) for each family.
# Programs use their compiler's own omp.h and runtime, as the binaries of users do, unless
# AGAINST_HEDDLE. gfortran compiles the Fortran of both families unless a flang is named. FLAGS go
# to both the compiler and the linker. The target FOLDER-programs builds those of one folder.
function(heddle_openmp_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "SHARED;AGAINST_HEDDLE" ""
                        "SOURCES;FAMILIES;FLAGS;LIBRARIES;DEPENDS")
  set(flags -fopenmp -pthread ${arg_FLAGS})
  if(arg_AGAINST_HEDDLE OR HEDDLE_TEST_AGAINST_HEDDLE)
    list(APPEND flags -I${HEDDLE_INCLUDE_DIR})
    list(APPEND arg_LIBRARIES -L${HEDDLE_LIB_DIR} -Wl,-rpath-link,${HEDDLE_LIB_DIR} -lomp-heddle)
    list(APPEND arg_DEPENDS runtime)
  endif()
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME suite)
  if(NOT TARGET ${suite}-programs)
    add_custom_target(${suite}-programs)
    add_dependencies(${suite}-programs runtime)
    add_dependencies(tests ${suite}-programs)
  endif()
  heddle_test_families(${arg_FAMILIES})
  foreach(family IN LISTS families)
    set(target ${name}-${family})
    set(output ${CMAKE_CURRENT_BINARY_DIR}/${target})
    set(objects $<TARGET_OBJECTS:check>)
    set(kind)
    if(arg_SHARED)
      set(output ${CMAKE_CURRENT_BINARY_DIR}/lib${target}.so)
      set(objects)
      set(kind -shared)
    endif()
    set(linker ${HEDDLE_TEST_${family}_C})
    set(libraries ${arg_LIBRARIES} -lm)
    foreach(source IN LISTS arg_SOURCES)
      heddle_openmp_object(${target} ${family} ${source} ${flags} -fPIC)
      list(APPEND objects ${object})
      if(language STREQUAL CXX)
        set(linker ${HEDDLE_TEST_${family}_CXX})
      elseif(language STREQUAL Fortran AND family STREQUAL clang AND HEDDLE_TEST_clang_Fortran)
        set(linker ${HEDDLE_TEST_clang_Fortran})
      elseif(language STREQUAL Fortran)
        list(APPEND libraries -lgfortran -lgomp)
      endif()
    endforeach()
    # The output is a stamp, since Ninja refuses a file that has the name of a target.
    # RUNPATH, unlike the RPATH that conda's compilers write, gives way to LD_LIBRARY_PATH.
    add_custom_command(OUTPUT ${output}.linked DEPENDS ${objects} VERBATIM
      COMMAND ${linker} ${kind} ${flags} ${objects} ${libraries} -Wl,--enable-new-dtags -o ${output}
      COMMAND ${CMAKE_COMMAND} -E touch ${output}.linked
      COMMENT "Linking ${target}")
    add_custom_target(${target} DEPENDS ${output}.linked)
    add_dependencies(${target} check ${arg_DEPENDS})
    add_dependencies(${suite}-programs ${target})
  endforeach()
endfunction()

# heddle_openmp_test(NAME PROGRAM program [FAMILIES gcc|clang...] [ARGS word...]
#                    [ENVIRONMENT name=value...] [RUNTIME folder] [TIMEOUT seconds])
#
# Adds the test NAME.FAMILY for each family. It runs on the runtime in RUNTIME, by default the
# product. Exit status 77 means skipped.
function(heddle_openmp_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "PROGRAM;RUNTIME;TIMEOUT" "FAMILIES;ARGS;ENVIRONMENT")
  if(NOT arg_RUNTIME)
    set(arg_RUNTIME ${HEDDLE_LIB_DIR})
  endif()
  if(NOT arg_TIMEOUT)
    set(arg_TIMEOUT 600)
  endif()
  if(CMAKE_CROSSCOMPILING_EMULATOR)
    list(APPEND arg_ENVIRONMENT CHECK_EMULATED=1)
  endif()
  list(TRANSFORM arg_ENVIRONMENT REPLACE "^([^=]+)=(.*)$" "\\1=set:\\2")
  set(changes ${test_unset} LD_LIBRARY_PATH=path_list_prepend:${arg_RUNTIME} ${arg_ENVIRONMENT})
  heddle_test_families(${arg_FAMILIES})
  foreach(family IN LISTS families)
    add_test(NAME ${name}.${family} COMMAND ${CMAKE_CROSSCOMPILING_EMULATOR}
             ${CMAKE_CURRENT_BINARY_DIR}/${arg_PROGRAM}-${family} ${arg_ARGS})
    set_tests_properties(${name}.${family} PROPERTIES ENVIRONMENT_MODIFICATION "${changes}"
                         TIMEOUT ${arg_TIMEOUT} SKIP_RETURN_CODE 77)
  endforeach()
endfunction()

# The same, on the runtime that the compiler itself links to: libgomp or libomp.
function(heddle_peer_test name)
  if(NOT HEDDLE_TEST_AGAINST_HEDDLE AND NOT CMAKE_CROSSCOMPILING)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" ENVIRONMENT)
    heddle_openmp_test(${name} ${arg_UNPARSED_ARGUMENTS} RUNTIME ${PROJECT_BINARY_DIR}/no-runtime
                       ENVIRONMENT CHECK_ANY_RUNTIME=1 ${arg_ENVIRONMENT})
  endif()
endfunction()
