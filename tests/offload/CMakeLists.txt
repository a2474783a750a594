# The offload library, on the virtual GPU.
if(HEDDLE_CUDA_TOOLKIT AND HEDDLE_CUDA_ROOT)
  add_executable(offload-cuda-h EXCLUDE_FROM_ALL driver_tables_match_cuda_h.c)
  target_link_libraries(offload-cuda-h PRIVATE heddle_options)
  target_include_directories(offload-cuda-h SYSTEM PRIVATE ${HEDDLE_CUDA_ROOT}/include)
  add_dependencies(tests offload-cuda-h)
  add_test(NAME offload.cuda-h COMMAND offload-cuda-h)
else()
  heddle_skipped_test(offload.cuda-h "the CUDA toolkit")
endif()

if(NOT HEDDLE_GPU)
  heddle_skipped_test(offload "clang-22")
  return()
endif()

set(options -D_GNU_SOURCE -fopenmp-version=52 -fopenmp-extensions -I${CMAKE_CURRENT_SOURCE_DIR}
            -I${PROJECT_SOURCE_DIR}/tests/host -I${PROJECT_SOURCE_DIR}/src)
set(harness $<TARGET_OBJECTS:check>)
file(GLOB rules CONFIGURE_DEPENDS rules/*.c rules/*.cpp)
file(GLOB library CONFIGURE_DEPENDS library/*.c)

heddle_gpu_program(offload-linked SHARED SOURCES linked.c OPTIONS ${options} -O1)
heddle_gpu_program(offload-plugin SHARED SOURCES plugin.cpp OPTIONS ${options} -O1)
heddle_gpu_program(offload-rules SOURCES ${rules} OPTIONS ${options} -O2 LINK ${harness})
heddle_gpu_program(offload-rules-O0 SOURCES ${rules} OPTIONS ${options} -O0 LINK ${harness})
heddle_gpu_program(offload-unified SOURCES unified.c OPTIONS ${options} -O1 LINK ${harness})
heddle_gpu_program(offload-library SOURCES ${library} LINK ${harness} offload-linked
                   OPTIONS ${options} -O1 -gline-tables-only
                   -DPLUGIN="liboffload-plugin.so")
add_dependencies(offload-library offload-plugin)

# offload_test(NAME PROGRAM SETTING...)
function(offload_test name program)
  add_dependencies(${program} check)
  add_dependencies(tests ${program})
  add_test(NAME offload.${name} COMMAND heddle run --virtual-gpu --devices 2 --
           ${CMAKE_CURRENT_BINARY_DIR}/${program})
  set(unset OMP_TARGET_OFFLOAD OMP_DEFAULT_DEVICE HEDDLE_OFFLOAD_TRACE ${test_unset})
  list(TRANSFORM unset REPLACE "^([A-Z_]+)$" "\\1=unset:")
  set_tests_properties(offload.${name} PROPERTIES ENVIRONMENT "${ARGN}"
                       ENVIRONMENT_MODIFICATION "${unset}" TIMEOUT 600)
endfunction()

offload_test(rules offload-rules)
offload_test(rules-O0 offload-rules-O0)
offload_test(rules-pooled offload-rules HEDDLE_OFFLOAD_POOL=1M)
offload_test(library offload-library)
offload_test(library-pooled offload-library HEDDLE_OFFLOAD_POOL=1M)
offload_test(unified offload-unified HEDDLE_VGPU_UNIFIED=1)
