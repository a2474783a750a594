# Programs whose device code is not for Heddle's offload library. Under `heddle run` they keep their
# own library and its devices.
if(CMAKE_CROSSCOMPILING)
  return()
endif()

set(nvptx ${CMAKE_CURRENT_BINARY_DIR}/nvptx)
set(flags -O1 -D_GNU_SOURCE -Wall -Wextra -I${PROJECT_SOURCE_DIR}/tests/host)

# foreign_file(FILE SOURCE COMPILER_AND_FLAG...)
function(foreign_file file source)
  add_custom_command(OUTPUT ${file}.built DEPENDS ${source} deferred_work.h check VERBATIM
    COMMAND ${ARGN} ${CMAKE_CURRENT_SOURCE_DIR}/${source} ${flags} -o ${file}
    COMMAND ${CMAKE_COMMAND} -E touch ${file}.built)
  add_custom_target(foreign-${file}-built DEPENDS ${file}.built)
  add_dependencies(tests foreign-${file}-built)
endfunction()

# foreign_test(NAME [OPTION_OF_RUN...]) runs the program NAME.
function(foreign_test name)
  add_test(NAME foreign.${name} COMMAND ${HEDDLE_BIN_DIR}/heddle run ${ARGN} -- ./${name})
  set_tests_properties(foreign.${name} PROPERTIES TIMEOUT 600
    ENVIRONMENT_MODIFICATION "${test_unset};LD_LIBRARY_PATH=path_list_prepend:${nvptx}/plugin")
endfunction()

set(check $<TARGET_OBJECTS:check>)
foreign_file(openacc-on-host openacc.c gcc -fopenacc -fopenmp -foffload=disable -DON_GPU=0 ${check})
foreign_test(openacc-on-host)

if(EXISTS ${nvptx}/with-nvptx)
  # GCC's table of device code has relocations in read-only data, of which the linker would warn.
  set(gcc ${nvptx}/with-nvptx gcc-12 -Wl,-z,notext)
  foreign_file(gcc-target gcc_target.c ${gcc} -fopenmp ${check})
  foreign_file(gcc-plugin.so plugin.c ${gcc} -fopenmp -shared -fPIC)
  foreign_file(gcc-host-only.so plugin.c gcc -fopenmp -foffload=disable -shared -fPIC)
  foreign_file(gcc-late late.c gcc -fopenmp -DPLUGIN="./gcc-plugin.so" ${check})
  foreign_file(openacc openacc.c ${gcc} -fopenacc -DON_GPU=1 ${check})
  foreign_test(gcc-target --virtual-gpu --devices 2)
  foreign_file(gcc-data-only data_only.c ${gcc} -fopenmp ${check})
  foreign_test(gcc-data-only --virtual-gpu)
  foreign_test(gcc-late --virtual-gpu)
  foreign_test(openacc --virtual-gpu)
else()
  heddle_skipped_test(foreign.gcc "gcc-12-offload-nvptx, which `make test` unpacks")
endif()

set(llvm /usr/lib/llvm-19/lib)
if(EXISTS ${llvm}/libomptarget.so AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  set(clang clang-19 -fopenmp -fopenmp-targets=x86_64-pc-linux-gnu -Wl,-rpath,${llvm})
  foreign_file(llvm-target llvm_target.c ${clang} ${check})
  foreign_file(llvm-plugin.so plugin.c ${clang} -shared -fPIC)
  foreign_file(llvm-late late.c gcc -fopenmp -DPLUGIN="./llvm-plugin.so" ${check})
  foreign_test(llvm-target)
  foreign_test(llvm-late)
else()
  heddle_skipped_test(foreign.llvm "libomp-19-dev on x86-64")
endif()
