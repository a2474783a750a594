# `make gpu-kit` gathers the GPU's tests and its benchmark in build/gpu-kit. That folder can be
# carried to a machine that has nothing but glibc and NVIDIA's driver.
get_property(programs GLOBAL PROPERTY HEDDLE_GPU_PROGRAMS)
list(FILTER programs INCLUDE REGEX "^(device-|offload-|gpu-bench)")
if(NOT programs)
  add_custom_target(gpu-kit COMMAND ${CMAKE_COMMAND} -E echo "gpu-kit needs clang-22" COMMAND false)
  return()
endif()

set(kit ${PROJECT_BINARY_DIR}/gpu-kit)
foreach(program IN LISTS programs)
  get_target_property(file ${program} HEDDLE_GPU_FILE)
  list(APPEND files ${file})
endforeach()
add_custom_target(gpu-kit VERBATIM
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${kit}
  COMMAND ${CMAKE_COMMAND} -E make_directory ${kit}/programs
  COMMAND cp -a ${HEDDLE_LIB_DIR} ${kit}/lib
  COMMAND ${CMAKE_COMMAND} -E rm -r ${kit}/lib/nvptx64
  COMMAND ${CMAKE_COMMAND} -E copy ${files} ${kit}/programs
  COMMAND ${CMAKE_COMMAND} -E copy ${CMAKE_CURRENT_SOURCE_DIR}/run-gpu-kit ${kit}/run
  COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/random_gpu/run.py ${HEDDLE_BIN_DIR}/heddle
          0 1 2 3 4 5 --keep ${kit}/programs
  COMMAND ${CMAKE_COMMAND} -E echo "Copy ${kit} to a machine with a GPU, and start its ./run.")
add_dependencies(gpu-kit ${programs} heddle vgpu)
