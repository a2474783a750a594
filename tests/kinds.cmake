# Kinds of test that several suites have.

# Adds a test that only says what this machine lacks for it.
function(heddle_skipped_test name needed)
  add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E echo "skipped: it needs ${needed}")
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "^skipped: ")
endfunction()

find_program(HEDDLE_FUZZ_COMPILER clang-19)

# heddle_fuzz_test(NAME PROGRAM file SOURCES file... [FLAGS flag...] [DEPENDS item...] ARGS word...)
#
# Builds a libFuzzer program under the sanitizers. The test is a short run from a fixed seed; start
# the program by hand for a long one.
function(heddle_fuzz_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" PROGRAM "SOURCES;FLAGS;DEPENDS;ARGS")
  if(NOT HEDDLE_FUZZ_COMPILER)
    heddle_skipped_test(${name} clang-19)
    return()
  endif()
  list(TRANSFORM arg_SOURCES PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/ REGEX "^[^/]")
  add_custom_command(OUTPUT ${arg_PROGRAM} DEPENDS ${arg_SOURCES} ${arg_DEPENDS} VERBATIM
    COMMAND ${HEDDLE_FUZZ_COMPILER} -g1 -D_GNU_SOURCE -I${PROJECT_SOURCE_DIR}/src
            -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all ${arg_SOURCES}
            ${arg_FLAGS} -o ${arg_PROGRAM})
  add_custom_target(${name}-program DEPENDS ${arg_PROGRAM})
  add_dependencies(tests ${name}-program)
  add_test(NAME ${name} COMMAND ${CMAKE_CURRENT_BINARY_DIR}/${arg_PROGRAM} -seed=1 ${arg_ARGS})
  set_tests_properties(${name} PROPERTIES TIMEOUT 600)
endfunction()
