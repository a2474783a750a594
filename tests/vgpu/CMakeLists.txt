# The virtual GPU: by itself, under a fuzzer, and with what clang and nvcc compile.
if(CMAKE_CROSSCOMPILING)
  return() # Its cases start processes.
endif()

# vgpu_test(NAME COMMAND word... [ENVIRONMENT name=value...])
function(vgpu_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "COMMAND;ENVIRONMENT")
  set(changes HEDDLE_VGPU_SEED HEDDLE_VGPU_DEVICES HEDDLE_VGPU_STEP_LIMIT HEDDLE_VGPU_UNIFIED
              HEDDLE_VGPU_ARCH HEDDLE_VGPU_FULL_SIZE
              HEDDLE_OFFLOAD_POOL OMP_TARGET_OFFLOAD OMP_DEFAULT_DEVICE)
  list(TRANSFORM changes APPEND "=unset:")
  list(APPEND changes LD_LIBRARY_PATH=path_list_prepend:${HEDDLE_LIB_DIR}/vgpu)
  add_test(NAME vgpu.${name} COMMAND ${arg_COMMAND})
  set_tests_properties(vgpu.${name} PROPERTIES ENVIRONMENT "${arg_ENVIRONMENT}" TIMEOUT 600
                       ENVIRONMENT_MODIFICATION "${changes}" SKIP_REGULAR_EXPRESSION "^skipped: ")
endfunction()

function(vgpu_cases target)
  add_executable(${target} EXCLUDE_FROM_ALL kernels.c ${ARGN})
  target_link_libraries(${target} PRIVATE heddle_options check vgpu m)
  target_include_directories(${target} PRIVATE ../host)
  target_compile_options(${target} PRIVATE -O0)
  add_dependencies(tests ${target})
endfunction()

vgpu_cases(vgpu-cases examples.c integer_instructions.c float_instructions.c rounding.c functions.c
           teamwork.c reports.c loading.c streams.c driver.c architectures.c
           ordering.c limits.c linking.c)
set(corpus ${CMAKE_CURRENT_SOURCE_DIR}/corpus)
vgpu_test(cases COMMAND vgpu-cases ENVIRONMENT VGPU_TEST_PTX=${corpus}/sample.ptx)

if(HEDDLE_PTXAS)
  vgpu_test(examples-are-ptx COMMAND vgpu-cases _instructions.c
            ENVIRONMENT VGPU_TEST_PTXAS=${HEDDLE_PTXAS})
else()
  heddle_skipped_test(vgpu.examples-are-ptx "the CUDA toolkit")
endif()

if(HEDDLE_NVCC)
  vgpu_cases(vgpu-nvcc programs/nvcc.c)
  set(nvcc_optimized -lineinfo)
  set(nvcc_debug -G)
  foreach(variant optimized debug)
    set(ptx ${CMAKE_CURRENT_BINARY_DIR}/${variant}.ptx)
    set(source ${CMAKE_CURRENT_SOURCE_DIR}/programs/kernels.cu)
    add_custom_command(OUTPUT ${ptx} DEPENDS ${source} VERBATIM
      COMMAND ${HEDDLE_NVCC} -ptx -arch=sm_90 ${nvcc_${variant}} ${source} -o ${ptx})
    target_sources(vgpu-nvcc PRIVATE ${ptx})
    vgpu_test(nvcc-${variant} COMMAND vgpu-nvcc ENVIRONMENT VGPU_TEST_PTX=${ptx})
  endforeach()
else()
  heddle_skipped_test(vgpu.nvcc "the CUDA toolkit")
endif()

# vgpu_program(NAME SOURCE OPTION...)
function(vgpu_program name source)
  heddle_gpu_program(vgpu-${name} SOURCES programs/${source} LINK $<TARGET_OBJECTS:check> -lm
                     OPTIONS -D_GNU_SOURCE -I${PROJECT_SOURCE_DIR}/tests/host ${ARGN})
  add_dependencies(vgpu-${name} check vgpu)
  add_dependencies(tests vgpu-${name})
  vgpu_test(${name} COMMAND ${CMAKE_CURRENT_BINARY_DIR}/vgpu-${name}
            ENVIRONMENT OMP_TARGET_OFFLOAD=mandatory)
endfunction()

if(HEDDLE_GPU)
  vgpu_program(planted-bugs planted_bugs.c -O0 -g)
  vgpu_program(compiled-O0 compiled_code.c -O0)
  vgpu_program(compiled-O3 compiled_code.c -O3)
  add_subdirectory(fences)
else()
  heddle_skipped_test(vgpu.programs clang-22)
endif()
if(HEDDLE_GPU AND HEDDLE_GPU_LIBM)
  vgpu_program(libm libm.c -O1)
else()
  heddle_skipped_test(vgpu.libm "clang-22 and the CUDA toolkit")
endif()

get_target_property(fuzzed vgpu_interpreter SOURCES)
file(GLOB_RECURSE headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/vgpu/*.h)
heddle_fuzz_test(vgpu.fuzz PROGRAM ptx-fuzz SOURCES fuzz_ptx.c ${fuzzed} FLAGS -lm
                 DEPENDS ${headers} ${PROJECT_SOURCE_DIR}/src/base/vector.h
                 ARGS -runs=1000 -close_fd_mask=1 -seed_inputs=${corpus}/sample.ptx,${corpus}/linked.ptx)
