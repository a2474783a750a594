# Without -rdynamic the linker would keep a GCC program's ompt_start_tool to itself. A tail call
# would give the runtime a return address in itself.
heddle_openmp_program(ompt SOURCES recorder.c constructs.c tasks.c inquiry.c AGAINST_HEDDLE
                      FLAGS -fno-optimize-sibling-calls LIBRARIES -rdynamic)
heddle_openmp_test(ompt.callbacks PROGRAM ompt ENVIRONMENT OMP_CANCELLATION=true)

add_library(ompt-lifecycle-tool MODULE EXCLUDE_FROM_ALL lifecycle_tool.c)
target_include_directories(ompt-lifecycle-tool PRIVATE ${PROJECT_SOURCE_DIR}/include)
heddle_openmp_program(ompt-lifecycle SOURCES lifecycle.c AGAINST_HEDDLE DEPENDS ompt-lifecycle-tool
                      FLAGS -DTOOL="${CMAKE_CURRENT_BINARY_DIR}/libompt-lifecycle-tool.so")

function(ompt_skip name reason)
  add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E echo "skipped: ${reason}")
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION skipped)
endfunction()

if(CMAKE_CROSSCOMPILING)
  ompt_skip(ompt.lifecycle "an emulated program cannot start itself")
  return()
endif()
heddle_openmp_test(ompt.lifecycle PROGRAM ompt-lifecycle)

find_file(HEDDLE_ARCHER libarcher.so PATHS /usr/lib/llvm-19/lib DOC "LLVM's race detector")
if(HEDDLE_ARCHER AND "tsan" IN_LIST HEDDLE_TEST_SANITIZERS)
  heddle_openmp_program(ompt-archer SOURCES archer.c FLAGS -fsanitize=thread)
  heddle_openmp_test(ompt.archer PROGRAM ompt-archer ENVIRONMENT OMP_TOOL_LIBRARIES=${HEDDLE_ARCHER}
                     TSAN_OPTIONS=ignore_noninstrumented_modules=1:halt_on_error=1:atexit_sleep_ms=0)
else()
  ompt_skip(ompt.archer "it needs ThreadSanitizer, and the libarcher.so of libomp-19-dev")
endif()

if(HEDDLE_GPU)
  heddle_gpu_program(ompt-target SOURCES target.c LINK $<TARGET_OBJECTS:check>
                     OPTIONS -O1 -fopenmp-version=52 -I${PROJECT_SOURCE_DIR}/tests/host)
  add_dependencies(ompt-target check heddle vgpu)
  add_dependencies(tests ompt-target)
  add_test(NAME ompt.target COMMAND heddle run --virtual-gpu --devices 2 --
           ${CMAKE_CURRENT_BINARY_DIR}/ompt-target)
else()
  ompt_skip(ompt.target "it needs clang-22")
endif()
