# Test programs stay out of the default build: `make test` builds the target `tests` first.
add_custom_target(tests)
add_dependencies(tests runtime)

include(kinds.cmake)
include(openmp.cmake)
include(variants.cmake)

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()

include(gpu_kit.cmake)
