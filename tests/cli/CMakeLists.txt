# These tests use the command and the installed tree as a user does, and build their own programs.
find_program(HEDDLE_PYTHON python3)
if(CMAKE_CROSSCOMPILING)
  return()
endif()

file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.py)
foreach(module IN LISTS modules)
  string(REGEX REPLACE "test_(.*)\\.py" "cli.\\1" name ${module})
  add_test(NAME ${name} COMMAND ${HEDDLE_PYTHON} -B -m unittest --verbose ${module}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT BUILD_TREE=${PROJECT_BINARY_DIR} TIMEOUT 600)
endforeach()
