# Finds what GPU programs are built with, and says what is left out for want of it.
#
#   HEDDLE_GPU       whether GPU programs can be built
#   HEDDLE_GPU_LIBM  whether they can use libm, which is the CUDA toolkit's libdevice
#   HEDDLE_PTXAS, HEDDLE_NVCC   the toolkit's programs, or false
include_guard(GLOBAL)
option(HEDDLE_DEVICE_RUNTIME "Build the GPU's runtime, if clang 22 is found" ON)
option(HEDDLE_CUDA_TOOLKIT "Use the CUDA toolkit, if it is found" ON)

find_program(HEDDLE_GPU_CC clang-22)
find_program(HEDDLE_GPU_CXX clang++-22)
find_program(HEDDLE_LINKER_WRAPPER clang-linker-wrapper-22)
find_program(HEDDLE_LLVM_LINK llvm-link-22)
find_program(HEDDLE_LLVM_OPT opt-22)
if(HEDDLE_GPU_CC)
  file(REAL_PATH ${HEDDLE_GPU_CC} clang)
  cmake_path(GET clang PARENT_PATH llvm_bin)
  find_path(HEDDLE_LLVM_HEADERS llvm-c/Core.h PATHS ${llvm_bin}/../include NO_DEFAULT_PATH)
  find_path(HEDDLE_CLANG_HEADERS clang/AST/AST.h PATHS ${llvm_bin}/../include NO_DEFAULT_PATH)
endif()

set(HEDDLE_GPU OFF CACHE INTERNAL "")
if(NOT HEDDLE_DEVICE_RUNTIME OR CMAKE_CROSSCOMPILING)
  message(STATUS "Leaving out the GPU's runtime: it is switched off, or this is a cross build")
elseif(HEDDLE_GPU_CC AND HEDDLE_GPU_CXX AND HEDDLE_LINKER_WRAPPER AND HEDDLE_LLVM_LINK
       AND HEDDLE_LLVM_OPT AND HEDDLE_LLVM_HEADERS AND HEDDLE_CLANG_HEADERS)
  set(HEDDLE_GPU ON CACHE INTERNAL "")
else()
  message(STATUS "Leaving out the GPU's runtime and `heddle cc --gpu`: "
                 "they need clang-22, clang-tools-22, libclang-22-dev and llvm-22-dev")
endif()

set(HEDDLE_GPU_LIBM OFF CACHE INTERNAL "")
set(HEDDLE_PTXAS NOTFOUND CACHE INTERNAL "")
set(HEDDLE_NVCC NOTFOUND CACHE INTERNAL "")
if(HEDDLE_CUDA_TOOLKIT)
  cmake_path(CONVERT "$ENV{PATH}" TO_CMAKE_PATH_LIST roots)
  list(TRANSFORM roots APPEND /..)
  find_path(HEDDLE_CUDA_ROOT nvvm/libdevice/libdevice.10.bc NO_DEFAULT_PATH
            PATHS ENV CUDA_HOME ENV CUDA_PATH /usr/local/cuda /opt/cuda /usr/lib/cuda ${roots}
            DOC "The CUDA toolkit")
endif()
if(HEDDLE_CUDA_TOOLKIT AND HEDDLE_CUDA_ROOT)
  set(HEDDLE_GPU_LIBM ON CACHE INTERNAL "")
  find_program(ptxas ptxas HINTS ${HEDDLE_CUDA_ROOT}/bin NO_CACHE)
  find_program(nvcc nvcc HINTS ${HEDDLE_CUDA_ROOT}/bin NO_CACHE)
  set(HEDDLE_PTXAS ${ptxas} CACHE INTERNAL "")
  set(HEDDLE_NVCC ${nvcc} CACHE INTERNAL "")
elseif(HEDDLE_GPU)
  message(STATUS "Leaving out libm on the GPU, the checks by ptxas and the GPU benchmark: "
                 "they need the CUDA toolkit")
endif()
