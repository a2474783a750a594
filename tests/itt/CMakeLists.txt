if(CMAKE_CROSSCOMPILING)
  return()
endif()

find_program(HEDDLE_PYTHON python3)
add_test(NAME itt COMMAND ${HEDDLE_PYTHON} -B -m unittest --verbose test_itt.py
         WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(itt PROPERTIES TIMEOUT 600
                     ENVIRONMENT "BUILD_TREE=${PROJECT_BINARY_DIR};PYTHONPATH=../cli")
