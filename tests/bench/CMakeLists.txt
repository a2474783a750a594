if(CMAKE_CROSSCOMPILING OR NOT "clang" IN_LIST HEDDLE_TEST_FAMILIES)
  return()
endif()
add_dependencies(tests bench-programs)
add_test(NAME bench.driver COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/driver_test.py ${PROJECT_BINARY_DIR})

find_program(HEDDLE_QEMU_X86_64 qemu-x86_64)
if(TARGET scale-programs AND HEDDLE_QEMU_X86_64)
  add_dependencies(tests scale-programs)
  add_test(NAME bench.scale COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/scale_test.py ${PROJECT_BINARY_DIR})
endif()
add_test(NAME bench.apps COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/apps_test.py
         ${PROJECT_BINARY_DIR})
