# The command shares the runtime's lower layers, and links only the files of them that it calls.
set(lower_layers base os config topo)
list(TRANSFORM lower_layers REPLACE "(.+)" "../\\1/*.c")
file(GLOB_RECURSE lower_sources CONFIGURE_DEPENDS ${lower_layers})
list(FILTER lower_sources EXCLUDE REGEX "/os/windows/[^/]+$")
add_library(heddle_lower_layers STATIC ${lower_sources})
target_link_libraries(heddle_lower_layers PUBLIC heddle_options heddle_hwloc ${HEDDLE_SPLIT_GLIBC})

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/cli/(loader|windows)/")
add_executable(heddle ${sources} loader/names.c ../vgpu/model.c)
target_link_libraries(heddle PRIVATE heddle_libdw heddle_lower_layers)
set_target_properties(heddle PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${HEDDLE_BIN_DIR})
add_dependencies(runtime heddle)
set_property(SOURCE compile.c PROPERTY COMPILE_DEFINITIONS HEDDLE_GPU_ARCH="${HEDDLE_GPU_ARCH}")
set_property(SOURCE profile/page.c PROPERTY OBJECT_DEPENDS
             ${CMAKE_CURRENT_SOURCE_DIR}/profile/page.css
             ${CMAKE_CURRENT_SOURCE_DIR}/profile/table.js
             ${CMAKE_CURRENT_SOURCE_DIR}/profile/timeline.js)

if(NOT HEDDLE_MUSL)
  add_subdirectory(loader)
endif()
