# Builds cases.cpp with a device runtime whose fences are labelled, and removes each of them in turn.
set(device ${PROJECT_SOURCE_DIR}/src/device)
set(installed ${HEDDLE_LIB_DIR}/nvptx64)
set(folder ${CMAKE_CURRENT_BINARY_DIR})
file(STRINGS ${device}/compile_flags.txt flags)
file(GLOB headers CONFIGURE_DEPENDS ${device}/*.h)
file(GLOB sources CONFIGURE_DEPENDS ${device}/*.c)

set(parts)
foreach(source IN LISTS sources ITEMS ${device}/library/cxx.c)
  cmake_path(GET source STEM name)
  add_custom_command(OUTPUT ${folder}/${name}.bc DEPENDS ${source} ${headers} labels.h VERBATIM
    WORKING_DIRECTORY ${device}
    COMMAND ${HEDDLE_GPU_CC} ${flags} -O2 -flto -Xclang -disable-llvm-passes -I. -include
            ${CMAKE_CURRENT_SOURCE_DIR}/labels.h -emit-llvm -c ${source} -o ${folder}/${name}.bc)
  list(APPEND parts ${folder}/${name}.bc)
endforeach()
list(POP_BACK parts cxx)

# The device's linker reads the runtime and the library from its own folder.
add_custom_command(OUTPUT runtime.bc VERBATIM
  DEPENDS ${parts} ${cxx} ${installed}/library.bc ompdevice gpu-linker gpu-passes
  COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:gpu-linker> $<TARGET_FILE:gpu-passes> .
  COMMAND ${HEDDLE_LLVM_LINK} ${installed}/library.bc --override ${cxx} -o library.bc
  COMMAND ${HEDDLE_LLVM_LINK} ${parts} -o runtime.bc)
file(CONFIGURE OUTPUT labelled.cfg
     CONTENT "-Wl,--device-compiler=-B<CFGDIR>\n@${HEDDLE_LIB_DIR}/gpu.cfg\n")

heddle_gpu_program(vgpu-fences SOURCES cases.cpp CONFIG ${folder}/labelled.cfg OBJECTS check
                   DEPENDS ${folder}/runtime.bc OPTIONS -O1 -std=c++20 -I${PROJECT_SOURCE_DIR}/tests/host)
add_dependencies(vgpu-fences vgpu)
add_dependencies(tests vgpu-fences)
vgpu_test(fences COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/remove-each ${folder}/vgpu-fences ${device}
          ENVIRONMENT OMP_TARGET_OFFLOAD=mandatory)
