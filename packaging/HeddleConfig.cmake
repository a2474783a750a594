# find_package(Heddle) defines:
#   Heddle::OpenMP  turns OpenMP on for C, C++ and Fortran, and links to Heddle
#   Heddle::heddle  the command
if(TARGET Heddle::OpenMP)
  return()
endif()

get_filename_component(_heddle_prefix "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
get_filename_component(_heddle_prefix "${_heddle_prefix}/../../.." ABSOLUTE)

add_library(Heddle::OpenMP SHARED IMPORTED)
# With the two stubs loaded, libraries that were built for libgomp or libomp run on Heddle too.
set_target_properties(Heddle::OpenMP PROPERTIES
  IMPORTED_LOCATION "${_heddle_prefix}/lib/heddle/libomp-heddle.so"
  INTERFACE_INCLUDE_DIRECTORIES "${_heddle_prefix}/include/heddle"
  INTERFACE_COMPILE_OPTIONS "$<$<COMPILE_LANGUAGE:C,CXX,Fortran>:-fopenmp>"
  INTERFACE_LINK_DIRECTORIES "${_heddle_prefix}/lib/heddle"
  INTERFACE_LINK_LIBRARIES
    "-Wl,--push-state,--no-as-needed,-l:libgomp.so.1,-l:libomp.so.5,--pop-state")

add_executable(Heddle::heddle IMPORTED)
set_target_properties(Heddle::heddle PROPERTIES IMPORTED_LOCATION "${_heddle_prefix}/bin/heddle")
unset(_heddle_prefix)
