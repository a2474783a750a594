# Random target regions, whose results are also computed without OpenMP.
if(NOT HEDDLE_GPU)
  heddle_skipped_test(random-gpu "clang-22")
  return()
endif()
set(run python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/run.py ${HEDDLE_BIN_DIR}/heddle)

# A seed also chooses the compiler's options: these six have one each.
add_test(NAME random-gpu.c COMMAND ${run} 0 1 2 3 4 5)
find_program(HEDDLE_FLANG flang-22)
if(HEDDLE_FLANG)
  add_test(NAME random-gpu.fortran COMMAND ${run} --language fortran --cases 1 0 1 2 3 4 5)
  set(soak_fortran COMMAND ${run} --language fortran --cases 1)
else()
  heddle_skipped_test(random-gpu.fortran flang-22)
endif()
add_dependencies(tests ompdevice heddle vgpu)

# `make soak DURATION=1200` gives each language as many seconds as the host's programs.
add_custom_target(soak-gpu USES_TERMINAL VERBATIM COMMAND ${run} ${soak_fortran})
add_dependencies(soak-gpu ompdevice heddle vgpu omptarget)
add_dependencies(soak soak-gpu)
