# A stub under each name by which programs ask for an OpenMP runtime. A stub has no code: it has
# that SONAME, defines the version nodes and depends on the core.
#
# The real file is stub-NAME and NAME is a link to it, because threadpoolctl takes each loaded file
# whose name starts with libomp, libgomp or libiomp for a runtime of its own.
set(stub_source ${PROJECT_BINARY_DIR}/stub.c)
file(CONFIGURE OUTPUT ${stub_source} CONTENT "")

function(heddle_stub name)
  set(target stub-${name})
  add_library(${target} SHARED ${stub_source})
  target_link_libraries(${target} PRIVATE omp-heddle)
  # Each segment that the linker does not split off saves every program a system call.
  target_link_options(${target} PRIVATE -nostdlib LINKER:-soname,${name},--no-as-needed
                      LINKER:--version-script=${HEDDLE_VERSION_SCRIPT}
                      LINKER:-z,noseparate-code,-z,norelro)
  set_target_properties(${target} PROPERTIES PREFIX "" SUFFIX "" NO_SONAME ON
                        LIBRARY_OUTPUT_DIRECTORY ${HEDDLE_LIB_DIR}
                        LINK_DEPENDS ${HEDDLE_VERSION_SCRIPT} LINK_DEPENDS_NO_SHARED ON
                        BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN)
  foreach(link IN LISTS ARGN)
    file(CREATE_LINK ${target} ${HEDDLE_LIB_DIR}/${link} SYMBOLIC)
  endforeach()
  add_dependencies(runtime ${target})
endfunction()

file(MAKE_DIRECTORY ${HEDDLE_LIB_DIR})
heddle_stub(libgomp.so.1 libgomp.so.1 libgomp.so)
heddle_stub(libomp.so.5 libomp.so.5)
heddle_stub(libomp.so libomp.so)
heddle_stub(libiomp5.so libiomp5.so)
# Answers to all other names, such as a wheel's libgomp-HASH.so: see src/cli/loader/swap.c.
heddle_stub(libother.so)
