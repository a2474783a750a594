# bench-gpu builds and runs the GPU benchmark; gpu-resources prints what kernels use, by ptxas.
if(NOT HEDDLE_GPU OR NOT HEDDLE_NVCC)
  foreach(target bench-gpu gpu-resources)
    add_custom_target(${target} VERBATIM
      COMMAND ${CMAKE_COMMAND} -E echo "${target} needs clang-22 and the CUDA toolkit"
      COMMAND ${CMAKE_COMMAND} -E false)
  endforeach()
  return()
endif()

# CUDA 13 builds for nothing older.
set(arch sm_75)
set(here ${CMAKE_CURRENT_BINARY_DIR})
add_custom_command(OUTPUT ${here}/cuda_kernels.ptx ${here}/cuda_kernels.cubin VERBATIM
  DEPENDS cuda_kernels.cu block_sum.cuh kernels.h
  COMMAND ${HEDDLE_NVCC} -arch=${arch} -O3 -ptx
          ${CMAKE_CURRENT_SOURCE_DIR}/cuda_kernels.cu
  COMMAND ${HEDDLE_PTXAS} -arch=${arch} cuda_kernels.ptx -o cuda_kernels.cubin)

heddle_gpu_program(gpu-bench SOURCES main.c expected.c openmp_kernels.c cuda_launch.c
  OPTIONS -O3 -std=gnu23 -I${here} -I${PROJECT_SOURCE_DIR}/src
  DEPENDS ${here}/cuda_kernels.ptx)

add_custom_target(bench-gpu USES_TERMINAL VERBATIM
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run ${HEDDLE_BIN_DIR}/heddle ${here}/gpu-bench)
add_dependencies(bench-gpu gpu-bench heddle vgpu)

add_custom_target(gpu-resources VERBATIM
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/resources.py ${HEDDLE_LIB_DIR} ${HEDDLE_CUDA_ROOT})
add_dependencies(gpu-resources heddle ompdevice omptarget runtime)
