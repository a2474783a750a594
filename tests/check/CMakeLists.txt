if(CMAKE_CROSSCOMPILING)
  return()
endif()

find_program(HEDDLE_PYTHON python3)
foreach(part Misuse Debugger)
  string(TOLOWER check.${part} name)
  add_test(NAME ${name} COMMAND ${HEDDLE_PYTHON} -B -m unittest --verbose test_check.${part}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT BUILD_TREE=${PROJECT_BINARY_DIR} TIMEOUT 600)
endforeach()
