# A stub under each name by which programs ask for an OpenMP runtime. A stub has no code: it has
# that SONAME, defines the version nodes and depends on the core.
#
# The real file is stub-NAME and NAME is a link to it, because threadpoolctl takes each loaded file
# whose name starts with libomp, libgomp or libiomp for a runtime of its own.
set(HEDDLE_RUNTIME_NAMES libgomp.so.1 libomp.so.5 libomp.so libiomp5.so)
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/stub.c CONTENT "")

# The library FOLDER/FILE, which depends on all that NEEDS lists, and looks for it beside itself.
function(heddle_bare_library target file folder)
  cmake_parse_arguments(PARSE_ARGV 3 arg "" SONAME "SOURCES;NEEDS;OPTIONS")
  add_library(${target} SHARED ${PROJECT_BINARY_DIR}/stub.c ${arg_SOURCES})
  target_link_libraries(${target} PRIVATE heddle_options ${arg_NEEDS})
  # Each segment that the linker does not split off saves every program a system call.
  target_link_options(${target} PRIVATE LINKER:--no-as-needed,-z,noseparate-code
                      ${arg_OPTIONS})
  if(arg_SONAME)
    # A file of options keeps $ORIGIN from the shell and the build tool. After LINKER:, clang would
    # read that file itself.
    file(CONFIGURE OUTPUT ${target}.soname CONTENT "-soname ${arg_SONAME}\n" @ONLY)
    target_link_options(${target} PRIVATE -Wl,@${CMAKE_CURRENT_BINARY_DIR}/${target}.soname)
  endif()
  set_target_properties(${target} PROPERTIES PREFIX "" SUFFIX "" NO_SONAME ON OUTPUT_NAME ${file}
                        LIBRARY_OUTPUT_DIRECTORY ${folder}
                        LINK_DEPENDS ${HEDDLE_VERSION_SCRIPT} LINK_DEPENDS_NO_SHARED ON
                        BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN)
endfunction()

# A bare library with no code. Before 2.30, glibc gives up a look-up at the library that was linked
# to if that lacks the symbol, but it passes over a library whose hash table has no buckets.
function(heddle_stub target)
  heddle_bare_library(${target} ${ARGN})
  target_link_options(${target} PRIVATE -nostdlib LINKER:--hash-style=gnu,-z,norelro)
  add_custom_command(TARGET ${target} POST_BUILD COMMAND ${CMAKE_OBJCOPY}
                     --update-section .gnu.hash=${PROJECT_BINARY_DIR}/no-buckets
                     $<TARGET_FILE:${target}>)
  add_dependencies(runtime ${target})
endfunction()
# Six words: no buckets, a Bloom filter of one double word, and that filter, which is empty.
set(zero [[\0\0\0\0]])
set(one [[\1\0\0\0]])
execute_process(COMMAND printf ${zero}${one}${one}${zero}${zero}${zero}
                OUTPUT_FILE ${PROJECT_BINARY_DIR}/no-buckets COMMAND_ERROR_IS_FATAL ANY)

file(MAKE_DIRECTORY ${HEDDLE_LIB_DIR})
foreach(name IN LISTS HEDDLE_RUNTIME_NAMES)
  heddle_stub(stub-${name} stub-${name} ${HEDDLE_LIB_DIR} SONAME ${name}
              NEEDS omp-heddle ${HEDDLE_SPLIT_GLIBC}
              OPTIONS LINKER:--version-script=${HEDDLE_VERSION_SCRIPT})
  file(CREATE_LINK stub-${name} ${HEDDLE_LIB_DIR}/${name} SYMBOLIC)
endforeach()
file(CREATE_LINK stub-libgomp.so.1 ${HEDDLE_LIB_DIR}/libgomp.so SYMBOLIC)
