# heddle_gpu_program(NAME SOURCES file... [SHARED] [OPTIONS flag...] [LINK item...]
#                    [OBJECTS library] [DEPENDS file...] [CONFIG file])
#
# Builds NAME (libNAME.so if SHARED) in the current binary folder as `heddle cc --gpu` would, under
# a target NAME that is not part of the default build. Each source is compiled by itself. OPTIONS go
# to the compiler and to the linker. A LINK item is a flag, or the NAME of an earlier SHARED program.
# OBJECTS names an object library of host code. CONFIG takes the place of gpu.cfg.
function(heddle_gpu_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg SHARED "OBJECTS;CONFIG" "SOURCES;OPTIONS;LINK;DEPENDS")
  set(config ${HEDDLE_LIB_DIR}/gpu.cfg)
  if(arg_CONFIG)
    set(config ${arg_CONFIG})
  endif()
  set(options --config=${config} -Wall -Wextra ${arg_OPTIONS})
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${name})
  if(arg_SHARED)
    set(output ${CMAKE_CURRENT_BINARY_DIR}/lib${name}.so)
    list(APPEND options -fPIC)
    set(link -shared -Wl,-soname,lib${name}.so)
  endif()
  list(APPEND link -Wl,-rpath,$ORIGIN)

  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${name}.objects)
  file(MAKE_DIRECTORY ${folder})
  set(linker ${HEDDLE_GPU_CC})
  foreach(source IN LISTS arg_SOURCES)
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(GET source FILENAME file)
    set(compiler ${HEDDLE_GPU_CC})
    if(NOT file MATCHES "\\.c$")
      set(compiler ${HEDDLE_GPU_CXX})
      set(linker ${HEDDLE_GPU_CXX})
    endif()
    set(object ${folder}/${file}.o)
    add_custom_command(OUTPUT ${object} VERBATIM
      DEPENDS ${source} ${config} gpu-syntax ${arg_DEPENDS} DEPFILE ${object}.d
      COMMAND ${compiler} ${options} -MD -MF ${object}.d -c ${source} -o ${object})
    list(APPEND objects ${object})
  endforeach()

  if(arg_OBJECTS)
    list(APPEND objects $<TARGET_OBJECTS:${arg_OBJECTS}>)
  endif()
  foreach(item IN LISTS arg_LINK)
    if(TARGET ${item})
      get_target_property(library ${item} HEDDLE_GPU_FILE)
      list(APPEND link ${library})
      list(APPEND libraries ${item} ${library}.linked)
    else()
      list(APPEND link ${item})
    endif()
  endforeach()
  # The stamp is for Ninja, to which a target and a file of the same name are one thing.
  add_custom_command(OUTPUT ${output}.linked VERBATIM
    DEPENDS ${objects} ${libraries} ${HEDDLE_LIB_DIR}/nvptx64/runtime.bc
            ${HEDDLE_LIB_DIR}/nvptx64/library.bc gpu-passes
    COMMAND ${linker} ${options} ${objects} ${link} -o ${output}
    COMMAND ${CMAKE_COMMAND} -E touch ${output}.linked)
  add_custom_target(${name} DEPENDS ${output}.linked)
  set_property(GLOBAL APPEND PROPERTY HEDDLE_GPU_PROGRAMS ${name})
  set_target_properties(${name} PROPERTIES HEDDLE_GPU_FILE ${output})
  add_dependencies(${name} ompdevice omptarget runtime ${arg_OBJECTS})
endfunction()
