# These tests use the command as a user does, and build their own programs.
find_program(HEDDLE_PYTHON python3)
if(CMAKE_CROSSCOMPILING)
  return()
endif()

foreach(topic findings shortage names outputs places processes recording gpu)
  add_test(NAME profile.${topic} COMMAND ${HEDDLE_PYTHON} -B -m unittest --verbose test_${topic}.py
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(profile.${topic} PROPERTIES TIMEOUT 600
                       ENVIRONMENT "BUILD_TREE=${PROJECT_BINARY_DIR};PYTHONPATH=../cli")
endforeach()
# It asks who uses the CPUs.
set_tests_properties(profile.shortage PROPERTIES RUN_SERIAL ON)

add_custom_target(test-page COMMAND ${CMAKE_COMMAND} -E env BUILD_TREE=${PROJECT_BINARY_DIR}
                  PYTHONPATH=../cli ${HEDDLE_PYTHON} -B -m unittest --verbose test_page.py
                  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} USES_TERMINAL)
