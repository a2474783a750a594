# The device runtime, as bitcode, and the configuration file with which clang 22 uses it.
include(toolchain.cmake)
if(NOT HEDDLE_GPU)
  return()
endif()

file(STRINGS compile_flags.txt flags)
list(APPEND flags -O2 -flto -fno-slp-vectorize -fvisibility=hidden -Wall -Wextra -Werror)
file(GLOB headers CONFIGURE_DEPENDS *.h */*.h ${PROJECT_SOURCE_DIR}/include/omp.h)

# Compiles the sources that match `pattern`, and lists the bitcode files in `result`.
function(compile_to_bitcode result pattern)
  file(GLOB sources CONFIGURE_DEPENDS ${pattern})
  foreach(source IN LISTS sources)
    cmake_path(GET source STEM name)
    set(bitcode ${CMAKE_CURRENT_BINARY_DIR}/${name}.bc)
    add_custom_command(OUTPUT ${bitcode} DEPENDS ${source} ${headers} VERBATIM
      WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
      COMMAND ${HEDDLE_GPU_CC} ${flags} ${ARGN} -emit-llvm -c ${source} -o ${bitcode})
    list(APPEND files ${bitcode})
  endforeach()
  set(${result} ${files} PARENT_SCOPE)
endfunction()

set(folder ${HEDDLE_LIB_DIR}/nvptx64)
file(MAKE_DIRECTORY ${folder})

# The runtime is optimized as one module, in which only the entry points stay visible.
compile_to_bitcode(runtime_parts *.c -Xclang -disable-llvm-passes)
add_custom_command(OUTPUT ${folder}/runtime.bc DEPENDS ${runtime_parts} VERBATIM
  COMMAND ${HEDDLE_LLVM_LINK} ${runtime_parts} -o joined.bc
  COMMAND ${HEDDLE_LLVM_OPT} joined.bc -o ${folder}/runtime.bc "-passes=internalize,lto-pre-link<O2>"
          "-internalize-public-api-list=__*,omp_*,llvm_omp_*,heddle_*" -vectorize-slp=false)

# The C, C++ and Fortran libraries join a program before OpenMPOpt looks at it, and so unoptimized.
compile_to_bitcode(library_parts library/*.c -Xclang -disable-llvm-passes)
if(HEDDLE_GPU_LIBM)
  compile_to_bitcode(libm_parts libm/*.c -Xclang -disable-llvm-passes -Xclang -mlink-builtin-bitcode
                     -Xclang ${HEDDLE_CUDA_ROOT}/nvvm/libdevice/libdevice.10.bc)
  list(APPEND library_parts ${libm_parts})
endif()

add_custom_command(OUTPUT ${folder}/library.bc DEPENDS ${library_parts} VERBATIM
  COMMAND ${HEDDLE_LLVM_LINK} ${library_parts} -o ${folder}/library.bc)

# What clang takes for a CUDA toolkit with an empty libm. Under -nogpulib it would need none, but
# would ignore -fopenmp-target-debug and the -fopenmp-assume options.
set(no_toolkit ${HEDDLE_LIB_DIR}/nvptx64/no-toolkit)
set(empty_libm ${no_toolkit}/nvvm/libdevice/libdevice.10.bc)
foreach(part bin include nvvm/libdevice)
  file(CONFIGURE OUTPUT ${no_toolkit}/${part}/README CONTENT "clang looks for this folder.\n")
endforeach()
add_custom_command(OUTPUT ${empty_libm} VERBATIM WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  COMMAND ${HEDDLE_GPU_CC} ${flags} -fno-lto -emit-llvm -c -xc /dev/null -o ${empty_libm})
add_custom_target(ompdevice ALL DEPENDS ${folder}/runtime.bc ${folder}/library.bc ${empty_libm})
add_dependencies(ompdevice gpu-linker)

set(toolkit <CFGDIR>/nvptx64/no-toolkit)
if(HEDDLE_GPU_LIBM)
  set(toolkit ${HEDDLE_CUDA_ROOT})
endif()
configure_file(gpu.cfg.in ${HEDDLE_LIB_DIR}/gpu.cfg @ONLY)

include(program.cmake)
