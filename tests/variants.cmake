# Builds of the runtime that only tests use: one with random delays, and one for each sanitizer.

set(HEDDLE_TEST_SANITIZERS asan tsan CACHE STRING "The sanitizer builds to test: asan, tsan")

set(variant_flags_chaos -DHEDDLE_CHAOS)
set(variant_flags_asan -fsanitize=address,undefined -fno-sanitize-recover=all)
set(variant_flags_tsan -fsanitize=thread)
# GCC warns that ThreadSanitizer ignores fences. Ours order a store before a load; none publishes.
set(variant_core_flags_tsan $<$<C_COMPILER_ID:GNU>:-Wno-tsan>)

set(report external_symbolizer_path=${CMAKE_ADDR2LINE})
# GCC registers each exported alias of a variable, which clang's library takes for a second one.
set(variant_settings_asan
    ASAN_OPTIONS=${report}:detect_stack_use_after_return=1:detect_odr_violation=0)
set(variant_settings_tsan
    TSAN_OPTIONS=${report}:halt_on_error=1:die_after_fork=0:atexit_sleep_ms=0)

# The target runtime-VARIANT puts a core and the names that programs load in variants/VARIANT.
# A sanitized core is not linked to the sanitizer's library: it uses that of the program.
foreach(variant chaos ${HEDDLE_TEST_SANITIZERS})
  set(folder ${PROJECT_BINARY_DIR}/variants/${variant})
  add_library(runtime-${variant} SHARED EXCLUDE_FROM_ALL)
  foreach(property SOURCES LINK_LIBRARIES LINK_OPTIONS COMPILE_OPTIONS)
    get_target_property(value omp-heddle ${property})
    set_property(TARGET runtime-${variant} PROPERTY ${property} ${value})
  endforeach()
  target_compile_options(runtime-${variant} PRIVATE -O1 -g1 -UNDEBUG ${variant_flags_${variant}}
                         ${variant_core_flags_${variant}})
  set_target_properties(runtime-${variant} PROPERTIES OUTPUT_NAME omp-heddle
                        LIBRARY_OUTPUT_DIRECTORY ${folder})
  file(MAKE_DIRECTORY ${folder})
  foreach(name libgomp.so.1 libomp.so.5 libomp.so)
    file(CREATE_LINK libomp-heddle.so ${folder}/${name} SYMBOLIC)
  endforeach()
endforeach()

# These two take the arguments of heddle_openmp_program and heddle_openmp_test.

# Builds the program NAME-SANITIZER for each sanitizer.
function(heddle_sanitized_programs name)
  foreach(sanitizer IN LISTS HEDDLE_TEST_SANITIZERS)
    heddle_openmp_program(${name}-${sanitizer} ${ARGN} FLAGS ${variant_flags_${sanitizer}}
                          DEPENDS runtime-${sanitizer} LIBRARIES -rdynamic)
  endforeach()
endfunction()

# Adds the test NAME on the product and NAME.VARIANT on each other build, or only on VARIANTS.
function(heddle_variant_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" PROGRAM "VARIANTS;FAMILIES;ARGS;ENVIRONMENT")
  foreach(variant product chaos ${HEDDLE_TEST_SANITIZERS})
    if(arg_VARIANTS AND NOT variant IN_LIST arg_VARIANTS)
      continue()
    endif()
    set(test ${name})
    set(program ${arg_PROGRAM})
    set(folder ${HEDDLE_LIB_DIR})
    if(NOT variant STREQUAL product)
      string(APPEND test .${variant})
      set(folder ${PROJECT_BINARY_DIR}/variants/${variant})
    endif()
    if(variant IN_LIST HEDDLE_TEST_SANITIZERS)
      string(APPEND program -${variant})
    endif()
    heddle_openmp_test(${test} PROGRAM ${program} RUNTIME ${folder} FAMILIES ${arg_FAMILIES}
                       ARGS ${arg_ARGS} ENVIRONMENT ${variant_settings_${variant}} ${arg_ENVIRONMENT})
  endforeach()
endfunction()
