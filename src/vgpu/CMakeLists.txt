# The virtual GPU: a PTX interpreter, and the CUDA driver interface around it.
file(GLOB interpreter_sources CONFIGURE_DEPENDS ptx/*.c isa/*.c machine/*.c model.c names.c
     ${PROJECT_SOURCE_DIR}/src/config/scanner.c ${PROJECT_SOURCE_DIR}/src/config/text.c
     ${PROJECT_SOURCE_DIR}/src/base/alloc.c ${PROJECT_SOURCE_DIR}/src/base/message.c)
add_library(vgpu_interpreter OBJECT ${interpreter_sources})
target_link_libraries(vgpu_interpreter PUBLIC heddle_options m ${HEDDLE_SPLIT_GLIBC})
# Each operation is rounded as the PTX says.
target_compile_options(vgpu_interpreter PRIVATE -ffp-contract=off -fno-math-errno)
set_target_properties(vgpu_interpreter PROPERTIES POSITION_INDEPENDENT_CODE ON)

file(GLOB driver_sources CONFIGURE_DEPENDS driver/*.c)
add_library(vgpu SHARED ${driver_sources})
target_link_libraries(vgpu PRIVATE vgpu_interpreter)
# The threads of streams outlive a dlclose.
target_link_options(vgpu PRIVATE LINKER:-z,nodelete LINKER:-z,defs LINKER:-Bsymbolic)
set_target_properties(vgpu PROPERTIES OUTPUT_NAME cuda SOVERSION 1
                      LIBRARY_OUTPUT_DIRECTORY ${HEDDLE_LIB_DIR}/vgpu)
