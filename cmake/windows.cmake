# The build for Windows, which mingw.cmake sets up. All that users need goes into bin/.
option(HEDDLE_LTO "Build the core with link-time optimization" ON)
find_program(HEDDLE_PYTHON python3 REQUIRED)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${HEDDLE_BIN_DIR})
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

# No distribution has a static hwloc for Windows, so it is built from Debian's source.
set(HEDDLE_HWLOC_SOURCE ${PROJECT_BINARY_DIR}/hwloc-source CACHE PATH "The source of hwloc 2.6+")
if(NOT EXISTS ${HEDDLE_HWLOC_SOURCE}/contrib/windows-cmake)
  execute_process(COMMAND ${PROJECT_SOURCE_DIR}/scripts/fetch-source hwloc libhwloc-dev
                          ${HEDDLE_HWLOC_SOURCE} COMMAND_ERROR_IS_FATAL ANY)
endif()
set(HWLOC_ENABLE_TESTING OFF)
set(HWLOC_SKIP_TOOLS ON)
set(HWLOC_SKIP_LSTOPO ON)
add_subdirectory(${HEDDLE_HWLOC_SOURCE}/contrib/windows-cmake hwloc EXCLUDE_FROM_ALL SYSTEM)
# Windows does not tell capitals apart, and mingw-w64 has none in the names of its headers.
file(CONFIGURE OUTPUT hwloc/include/BaseTsd.h CONTENT "#include <basetsd.h>\n")
target_compile_options(hwloc PRIVATE -w -Os -g0 -ffunction-sections)
# See src/os/windows/hwloc_imports.c.
target_compile_definitions(hwloc PRIVATE LoadLibraryA=private_hwloc_library
  GetModuleHandleA=private_hwloc_library GetProcAddress=private_hwloc_routine)

target_compile_definitions(heddle_options INTERFACE _WIN32_WINNT=0x0A00)
target_compile_options(heddle_options INTERFACE -mprfchw -ffunction-sections
                       "SHELL:-include os/windows/libc.h")
target_link_options(heddle_options INTERFACE LINKER:--gc-sections)
target_link_libraries(heddle_options INTERFACE hwloc ntdll synchronization)

function(heddle_layer_objects target)
  list(TRANSFORM ARGN REPLACE "(.+)" "src/\\1/*.c")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${ARGN})
  list(FILTER sources EXCLUDE REGEX "/src/os/linux/")
  add_library(${target} OBJECT ${sources})
  target_link_libraries(${target} PUBLIC heddle_options)
  set_target_properties(${target} PROPERTIES INTERPROCEDURAL_OPTIMIZATION ${HEDDLE_LTO})
endfunction()
heddle_layer_objects(lower_layers base os config topo)
heddle_layer_objects(upper_layers hooks sync core abi tools)
# These define functions that the compiler knows, and would otherwise turn into calls of themselves.
set_source_files_properties(src/os/windows/heap.c src/os/windows/libc.c
                            PROPERTIES COMPILE_OPTIONS "-fno-builtin;-fno-lto")

# The lists of exports come from the versioned names in the objects; see scripts/windows-exports.
set(runtime_names libgomp-1 libomp libiomp5md vcomp140)
set(lists libomp-heddle ${runtime_names})
list(TRANSFORM lists REPLACE "(.+)" "${PROJECT_BINARY_DIR}/exports/\\1.def")
set(layers $<TARGET_OBJECTS:lower_layers> $<TARGET_OBJECTS:upper_layers>)
add_custom_command(OUTPUT ${lists} COMMAND_EXPAND_LISTS VERBATIM
  DEPENDS scripts/windows-exports src/abi/kmp/ordinals.txt ${layers}
  COMMAND ${HEDDLE_PYTHON} ${PROJECT_SOURCE_DIR}/scripts/windows-exports ${CMAKE_NM}
          ${PROJECT_BINARY_DIR}/exports ${layers}
  COMMENT "Listing the exports")

add_library(omp-heddle SHARED ${PROJECT_BINARY_DIR}/exports/libomp-heddle.def)
target_link_libraries(omp-heddle PRIVATE lower_layers upper_layers)
target_link_options(omp-heddle PRIVATE LINKER:-Xlink=@${PROJECT_BINARY_DIR}/exports/aliases)
set_target_properties(omp-heddle PROPERTIES INTERPROCEDURAL_OPTIMIZATION ${HEDDLE_LTO})

# `runtime` is all that a program needs in order to run on Heddle.
add_custom_target(runtime ALL)
add_dependencies(runtime omp-heddle)

# Each of these has no code, only exports that the loader forwards to the core.
file(CONFIGURE OUTPUT empty.c CONTENT "")
foreach(name IN LISTS runtime_names)
  add_library(${name} SHARED ${PROJECT_BINARY_DIR}/empty.c ${PROJECT_BINARY_DIR}/exports/${name}.def)
  target_link_options(${name} PRIVATE -nostdlib LINKER:-Xlink=-noentry,--entry=)
  set_target_properties(${name} PROPERTIES PREFIX "" IMPORT_PREFIX "")
  add_dependencies(${name} omp-heddle)
  add_dependencies(runtime ${name})
endforeach()

file(GLOB sources CONFIGURE_DEPENDS src/cli/main.c src/cli/escape.c src/cli/env/*.c src/cli/topo/*.c
     src/cli/windows/*.c)
add_executable(heddle ${sources})
target_link_libraries(heddle PRIVATE lower_layers)
target_link_options(heddle PRIVATE -municode)
add_dependencies(runtime heddle)

file(GLOB headers CONFIGURE_DEPENDS include/*.h)
file(COPY ${headers} DESTINATION ${HEDDLE_INCLUDE_DIR})
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${headers})

# The notices go wherever the DLLs go.
configure_file(LICENSE ${HEDDLE_BIN_DIR}/LICENSE.txt COPYONLY)
configure_file(${HEDDLE_HWLOC_SOURCE}/COPYING ${HEDDLE_BIN_DIR}/LICENSE-hwloc.txt COPYONLY)

# The wheel. pip puts its scripts in a folder that is in PATH, so the DLLs lie elsewhere.
if(SKBUILD)
  set(share ${SKBUILD_DATA_DIR}/share/heddle)
  file(CONFIGURE OUTPUT VERSION CONTENT "${PROJECT_VERSION}\n")
  install(FILES ${PROJECT_BINARY_DIR}/VERSION DESTINATION ${share})
  install(DIRECTORY ${HEDDLE_BIN_DIR} DESTINATION ${share})
  install(TARGETS heddle DESTINATION ${SKBUILD_SCRIPTS_DIR})
endif()

if(HEDDLE_TESTS)
  enable_testing()
  add_subdirectory(tests/windows)
endif()
