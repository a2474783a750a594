# A library that links to heddle_old_glibc loads on glibc 2.17, wherever it is built. `heddle run`
# preloads the core into every child, which a newer symbol would keep from starting.
#
# glibc 2.34 moved libpthread and libdl into libc, and gave their functions new versions. So the
# linker is first shown an empty library that offers them with no version. That one has the loader's
# SONAME, and so adds nothing to load. os/linux/split_glibc.h tells the rest.
add_library(heddle_old_glibc INTERFACE)
target_link_options(heddle_old_glibc INTERFACE LINKER:-z,lazy)

if(HEDDLE_MUSL)
  # It names no C library, and so takes that of the process: a child may well run on glibc.
  target_link_libraries(heddle_old_glibc INTERFACE -nodefaultlibs gcc_eh gcc)
  target_link_options(heddle_old_glibc INTERFACE LINKER:--eh-frame-hdr) # musl-gcc leaves it out.
  return()
endif()

separate_arguments(flags UNIX_COMMAND "${CMAKE_C_FLAGS}")
function(heddle_c_library_file variable name)
  execute_process(COMMAND ${CMAKE_C_COMPILER} ${flags} -print-file-name=${name}
                  OUTPUT_VARIABLE path OUTPUT_STRIP_TRAILING_WHITESPACE)
  if(NOT IS_ABSOLUTE "${path}")
    set(path "")
  endif()
  set(${variable} "${path}" PARENT_SCOPE)
endfunction()

include(CheckCSourceCompiles)
check_c_source_compiles("#include <features.h>
                         int main(void) { _Static_assert(__GLIBC_MINOR__ < 34, \"\"); }"
                        HEDDLE_GLIBC_IS_SPLIT)
if(HEDDLE_GLIBC_IS_SPLIT)
  # The two libraries are for the other targets. The archive has pthread_atfork.
  set(HEDDLE_SPLIT_GLIBC pthread dl)
  heddle_c_library_file(archive libpthread_nonshared.a)
  target_link_libraries(heddle_old_glibc INTERFACE ${archive})
  set(moved "void __libc_dlopen_mode(void) {}\n") # Newer ones do not have it at any version.
else()
  heddle_c_library_file(libc libc.so.6)
  execute_process(COMMAND ${CMAKE_NM} --dynamic --defined-only ${libc} OUTPUT_VARIABLE symbols)
  string(REGEX MATCHALL " (_*pthread_|sem_|dl)[a-z0-9_]*@@GLIBC_2\\.3[2-4]" moved "${symbols}")
  list(FILTER moved EXCLUDE REGEX "clock|sigmask_np|stackaddr") # These are new, or deprecated.
  list(TRANSFORM moved REPLACE " (.*)@@.*" "void \\1(void) {}\n")
  string(REPLACE "\n;" "\n" moved "${moved}")
endif()

set(loader_x86_64 ld-linux-x86-64.so.2)
set(loader_aarch64 ld-linux-aarch64.so.1)
file(CONFIGURE OUTPUT moved-functions.c CONTENT "${moved}")
add_library(moved-functions SHARED ${PROJECT_BINARY_DIR}/moved-functions.c)
target_compile_options(moved-functions PRIVATE -w -fno-builtin)
target_link_options(moved-functions PRIVATE -nostdlib
                    LINKER:-soname,${loader_${CMAKE_SYSTEM_PROCESSOR}})
set_target_properties(moved-functions PROPERTIES NO_SONAME ON)
# It is given as an option, so that CMake adds no RPATH for it.
target_link_libraries(heddle_old_glibc INTERFACE
                      -Wl,--push-state,--no-as-needed,$<TARGET_FILE:moved-functions>,--pop-state)
add_dependencies(heddle_old_glibc moved-functions)
