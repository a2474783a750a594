# The core library and the public headers.
include(CheckCCompilerFlag)
option(HEDDLE_LTO "Build the core with link-time optimization" ON)

set(layers base os config topo hooks sync core abi tools)
list(TRANSFORM layers REPLACE "(.+)" "src/\\1/*.c")
file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS ${layers})
list(FILTER core_sources EXCLUDE REGEX "/src/(os/windows|abi/vcomp)/[^/]+$")
set(HEDDLE_VERSION_SCRIPT ${PROJECT_SOURCE_DIR}/src/abi/versions.map)

add_library(omp-heddle SHARED ${core_sources})
target_link_libraries(omp-heddle PRIVATE heddle_options heddle_hwloc heddle_old_glibc)
# The library is never unloaded: its workers may outlive the plugin that loaded it.
target_link_options(omp-heddle PRIVATE LINKER:--version-script=${HEDDLE_VERSION_SCRIPT}
                    LINKER:-z,nodelete)
set_target_properties(omp-heddle PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${HEDDLE_LIB_DIR}
                      LINK_DEPENDS ${HEDDLE_VERSION_SCRIPT}
                      INTERPROCEDURAL_OPTIMIZATION ${HEDDLE_LTO})
# The tools walk stacks with the compiler's unwinder, which must not become a library to load.
target_link_options(omp-heddle PRIVATE -static-libgcc)
# A TLS descriptor is nearly as fast as static TLS, and cannot make a late dlopen fail.
check_c_compiler_flag(-mtls-dialect=gnu2 HEDDLE_HAS_GNU2_TLS)
if(HEDDLE_HAS_GNU2_TLS)
  target_compile_options(omp-heddle PRIVATE -mtls-dialect=gnu2)
  target_link_options(omp-heddle PRIVATE -mtls-dialect=gnu2)
endif()
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  target_compile_options(omp-heddle PRIVATE -mprfchw)
endif()

# What runs once, or only passes a call on, is built for size. None of it calls the program back, so
# nothing unwinds through it; a debugger finds its frames in the debugging information.
file(GLOB small_sources CONFIGURE_DEPENDS
     src/base/call.c src/config/*.c src/topo/*.c src/os/mask.c src/os/*/affinity.c src/os/*/cpus.c
     src/os/*/library.c src/os/*/memory.c src/os/*/process.c src/os/*/*_glibc.c
     src/os/*/deepbind.c src/os/*/guard.c
     src/sync/shape.c src/core/affinity_*.c src/core/device/*.c src/core/memory/allocator.c
     src/core/memory/setting.c src/abi/*/error.c src/abi/fortran/*.c src/abi/gomp/openacc.c
     src/abi/kmp/atomic.c src/abi/kmp/extensions.c src/abi/omp/affinity.c
     src/abi/omp/allocators.c src/abi/omp/de*.c src/abi/omp/interop.c)
set_source_files_properties(${small_sources} PROPERTIES
                            COMPILE_OPTIONS "-Os;-fno-lto;-fno-asynchronous-unwind-tables")
# These are small too, but the program's code runs above them.
file(GLOB_RECURSE calling_sources CONFIGURE_DEPENDS src/tools/ompt/*.c src/tools/check/*.c
     src/tools/itt/*.c)
set_source_files_properties(${calling_sources} src/abi/gomp/target.c src/abi/gomp/interop.c
                            PROPERTIES COMPILE_OPTIONS -Os)

# Link-time optimization does not see what assembly defines or calls.
set_source_files_properties(src/os/linux/context.c src/os/linux/imports.c src/os/linux/relays.c
                            PROPERTIES COMPILE_OPTIONS "-Os;-fno-lto")

# `runtime` is all that a program needs in order to be compiled against Heddle and run on it.
add_custom_target(runtime ALL)
add_dependencies(runtime omp-heddle)

file(GLOB headers CONFIGURE_DEPENDS include/*.h)
file(COPY ${headers} DESTINATION ${HEDDLE_INCLUDE_DIR})
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${headers})
