# The device runtime's tests, on the virtual GPU. `make test` runs each build under the first
# HEDDLE_DEVICE_TEST_SEEDS seeds, and `make test-device-full` under ten.
function(skipped_test name reason)
  add_test(NAME ${name} COMMAND sh -c "echo 'skipped: ${reason}'; exit 77")
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

if(NOT HEDDLE_GPU)
  skipped_test(device "GPU programs need clang-22")
  return()
endif()
set(HEDDLE_DEVICE_TEST_SEEDS 2 CACHE STRING "Schedules under which `make test` runs device tests")

set(build_O0 -O0 -DOPENMP_OPT=0)
set(build_O2 -O2 -DOPENMP_OPT=1)
set(build_no-openmp-opt -O2 -DOPENMP_OPT=0 -mllvm -openmp-opt-disable
    -Xoffload-linker -mllvm=-openmp-opt-disable -Wno-unused-command-line-argument)
set(common -I${CMAKE_CURRENT_SOURCE_DIR} -I${PROJECT_SOURCE_DIR}/tests/host -Wno-openmp-mapping
    -Wno-atomic-alignment -Wno-pass-failed)

add_custom_target(test-device-full)
set(run ${CMAKE_COMMAND} -E env OMP_TARGET_OFFLOAD=mandatory ${HEDDLE_BIN_DIR}/heddle run
    --virtual-gpu --step-limit 2000000000)

# device_test(NAME SOURCES file... OPTIONS flag... [LINK item...])
function(device_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;OPTIONS;LINK")
  set(target device-${name})
  set(program ${CMAKE_CURRENT_BINARY_DIR}/${target})
  heddle_gpu_program(${target} SOURCES ${arg_SOURCES} OBJECTS check
                     OPTIONS ${common} ${arg_OPTIONS} LINK ${arg_LINK} -lm)
  add_dependencies(tests ${target})

  foreach(seed RANGE 1 10)
    list(APPEND every_seed COMMAND ${run} --seed ${seed} -- ${program})
    if(seed LESS_EQUAL HEDDLE_DEVICE_TEST_SEEDS)
      add_test(NAME device.${name}.seed${seed} COMMAND ${run} --seed ${seed} -- ${program})
    endif()
  endforeach()
  add_custom_target(${target}-every-seed ${every_seed} VERBATIM)
  add_dependencies(${target}-every-seed ${target} heddle vgpu)
  add_dependencies(test-device-full ${target}-every-seed)

  add_test(NAME device.${name}.ptxas
           COMMAND ${PROJECT_SOURCE_DIR}/bench/gpu/ptxas.py ${HEDDLE_PTXAS} ${program})
  set_tests_properties(device.${name}.ptxas PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

# Makes NAME.c and NAME.cpp, each of which includes all the sources in its language, and lists them
# in `joined`. Starting clang is most of the cost of a small GPU source.
function(join_sources name)
  foreach(extension c cpp)
    set(sources ${CMAKE_CURRENT_SOURCE_DIR}/device_check.c ${ARGN})
    list(FILTER sources INCLUDE REGEX "\\.${extension}$")
    if(sources)
      list(TRANSFORM sources REPLACE "(.+/host/constructs/.+)" "in_target.h\"\n#include \"\\1")
      list(TRANSFORM sources REPLACE "(.+)" "#include \"\\1\"\n")
      string(CONCAT text ${sources})
      set(file ${CMAKE_CURRENT_BINARY_DIR}/${name}.${extension})
      file(CONFIGURE OUTPUT ${file} CONTENT ${text} @ONLY)
      list(APPEND files ${file})
    endif()
  endforeach()
  set(joined ${files} PARENT_SCOPE)
endfunction()

file(GLOB cases CONFIGURE_DEPENDS cases/*)
file(GLOB constructs CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/host/constructs/*.c)
if(NOT HEDDLE_GPU_LIBM)
  list(FILTER cases EXCLUDE REGEX libm\\.cpp$)
  skipped_test(device.libm "libm is part of the CUDA toolkit")
endif()

foreach(group cases constructs)
  join_sources(${group} ${${group}})
  device_test(${group}-O0 SOURCES ${joined} OPTIONS ${build_O0})
  device_test(${group}-no-openmp-opt SOURCES ${joined} OPTIONS ${build_no-openmp-opt})
  # OpenMPOpt folds more in a small image, and its time grows much faster than the image.
  foreach(source IN LISTS ${group})
    cmake_path(GET source STEM stem)
    join_sources(${group}-${stem} ${source})
    device_test(${group}-${stem}-O2 SOURCES ${joined} OPTIONS ${build_O2})
  endforeach()
endforeach()

set(promises -fopenmp-assume-no-thread-state -fopenmp-assume-no-nested-parallelism
    -fopenmp-assume-teams-oversubscription -fopenmp-assume-threads-oversubscription)
device_test(promises SOURCES programs/promises.c device_check.c OPTIONS ${build_O2} ${promises})
device_test(promises-checked SOURCES programs/promises.c device_check.c
            OPTIONS ${build_O2} ${promises} -fopenmp-target-debug -DCHECKS_PROMISES)

heddle_gpu_program(device-library SHARED SOURCES programs/library.c OPTIONS -O2)
device_test(library-user SOURCES programs/library_user.c programs/other_file.c device_check.c
            OPTIONS ${build_O2} -g LINK device-library)

if(HEDDLE_NVCC)
  add_dependencies(tests gpu-bench)
  add_test(NAME device.bench
           COMMAND ${run} --seed 1 -- ${PROJECT_BINARY_DIR}/bench/gpu/gpu-bench --check)
  add_test(NAME device.resources COMMAND ${PROJECT_SOURCE_DIR}/bench/gpu/resources.py
           ${HEDDLE_LIB_DIR} ${HEDDLE_CUDA_ROOT} --without-llvm)
else()
  skipped_test(device.bench "nvcc is part of the CUDA toolkit")
  skipped_test(device.resources "ptxas is part of the CUDA toolkit")
endif()
