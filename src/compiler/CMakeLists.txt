# What mends and links GPU programs while they are built. None of it names LLVM as a dependence: the
# process that loads it has LLVM already.
include(../device/toolchain.cmake)
if(NOT HEDDLE_GPU)
  return()
endif()
set(folder ${HEDDLE_LIB_DIR}/nvptx64)

# The two C++ files are built by the compiler that they are for.
set(flags -std=c++17 -fPIC -fno-exceptions -Wall -Wextra -Werror -I${PROJECT_SOURCE_DIR}/src
    -isystem ${HEDDLE_LLVM_HEADERS})
foreach(name clang_plugin pass_plugin)
  add_custom_command(OUTPUT ${name}.o DEPENDS ${name}.cpp annotation.h section.h VERBATIM
    COMMAND ${HEDDLE_GPU_CXX} ${flags} -c ${CMAKE_CURRENT_SOURCE_DIR}/${name}.cpp -o ${name}.o)
endforeach()
add_library(gpu-syntax MODULE clang_plugin.o)

file(GLOB sources CONFIGURE_DEPENDS link/*.c)
add_library(gpu-passes MODULE ${sources} ir.c set.c target_tasks.c pass_plugin.o ../base/alloc.c
            ../base/message.c)
target_include_directories(gpu-passes SYSTEM PRIVATE ${HEDDLE_LLVM_HEADERS})
target_link_libraries(gpu-passes PRIVATE heddle_options)

foreach(name syntax passes)
  set_target_properties(gpu-${name} PROPERTIES PREFIX "" OUTPUT_NAME ${name} LINKER_LANGUAGE C
                        LIBRARY_OUTPUT_DIRECTORY ${folder})
endforeach()

# clang looks for a program of this name, first in the folder that gpu.cfg gives it.
add_executable(gpu-linker start_linker.c ../base/message.c)
target_link_libraries(gpu-linker PRIVATE heddle_options)
set_target_properties(gpu-linker PROPERTIES OUTPUT_NAME clang-nvlink-wrapper
                      RUNTIME_OUTPUT_DIRECTORY ${folder})
add_dependencies(gpu-linker gpu-syntax gpu-passes)
