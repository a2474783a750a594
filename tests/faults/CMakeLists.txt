# Each fault is injected in a fresh process, which an emulator cannot start.
if(NOT CMAKE_CROSSCOMPILING_EMULATOR)
  heddle_openmp_program(faults SOURCES faults.c inject.c)
  heddle_openmp_test(faults PROGRAM faults)
endif()
