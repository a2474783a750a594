# libomptarget.so. It needs neither clang nor the CUDA toolkit to build.
file(GLOB_RECURSE offload_sources CONFIGURE_DEPENDS *.c)
add_library(omptarget SHARED ${offload_sources} ../base/alloc.c ../base/message.c)
target_link_libraries(omptarget PRIVATE heddle_options omp-heddle ${HEDDLE_SPLIT_GLIBC})
target_compile_options(omptarget PRIVATE -fno-plt)
# Never unloaded: the core keeps its table of routines, and its threads outlive any plugin.
target_link_options(omptarget PRIVATE LINKER:-z,nodelete
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/versions.map)
# Link-time optimization would part the version directives from their functions.
set_source_files_properties(forwarded.c PROPERTIES COMPILE_OPTIONS -fno-lto)
# Programs ask for libomptarget.so.heddle, so that `heddle run` can leave every other one alone.
set_target_properties(omptarget PROPERTIES SOVERSION heddle
                      LIBRARY_OUTPUT_DIRECTORY ${HEDDLE_LIB_DIR}
                      BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN LINK_DEPENDS_NO_SHARED ON
                      INTERPROCEDURAL_OPTIMIZATION ${HEDDLE_LTO})
add_dependencies(runtime omptarget)
