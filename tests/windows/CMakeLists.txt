# The tests of the build for Windows, which run under Wine. Each program lies in this folder of the
# build, beside copies of Heddle's DLLs. `make test-windows-short` runs those labelled `short`.
if(NOT WIN32)
  return()
endif()
set(here ${CMAKE_CURRENT_BINARY_DIR})
set(tests ${PROJECT_SOURCE_DIR}/tests)
set(wine ${CMAKE_CURRENT_SOURCE_DIR}/wine ${PROJECT_BINARY_DIR}/wine)

set(gcc_.c x86_64-w64-mingw32-gcc-posix -std=gnu17)
set(gcc_.cpp x86_64-w64-mingw32-g++-posix -std=gnu++20)
set(gcc_.f90 x86_64-w64-mingw32-gfortran-posix -cpp -J${here})
set(clang --target=x86_64-w64-mingw32 -fopenmp-version=51)
set(clang_.c clang-19 ${clang} -std=gnu17)
set(clang_.cpp clang++-19 ${clang} -std=gnu++20)
# GCC's programs are linked with GCC's own libgomp. LLVM's runtime is not packaged for mingw-w64.
execute_process(COMMAND ${gcc_.c} -print-file-name=libgomp.dll.a OUTPUT_VARIABLE gcc_runtime
                OUTPUT_STRIP_TRAILING_WHITESPACE)
set(clang_runtime $<TARGET_LINKER_FILE:libomp>)

# Appends to `objects` those of the sources, which lie under tests/.
function(compile program family)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" FLAGS)
  foreach(source IN LISTS arg_UNPARSED_ARGUMENTS)
    cmake_path(GET source EXTENSION language)
    string(MAKE_C_IDENTIFIER ${program}-${family}-${source} stem)
    set(object ${here}/objects/${stem}.o)
    set(c_only -MMD -MF ${object}.d -MT ${object} -ffile-prefix-map=${PROJECT_SOURCE_DIR}/=)
    set(depfile DEPFILE ${object}.d)
    if(language STREQUAL .f90)
      set(c_only)
      set(depfile)
    endif()
    add_custom_command(OUTPUT ${object} DEPENDS ${tests}/${source} ${depfile} VERBATIM
      COMMAND ${${family}_${language}} -O1 -Wall -Wextra -fopenmp -D_GNU_SOURCE -I${tests}/host
              -I${tests}/windows/include ${arg_FLAGS} ${c_only} -c ${tests}/${source} -o ${object}
      COMMENT "Building ${source} for ${program}-${family}")
    list(APPEND objects ${object})
  endforeach()
  set(objects ${objects} PARENT_SCOPE)
endfunction()
file(MAKE_DIRECTORY ${here}/objects)

# Links `objects` into FILE with the driver for a language, and empties the list. Only OpenMP comes
# from a DLL. The program belongs to the target `tests`, and with SHORT to `short-tests` too.
function(link file)
  cmake_parse_arguments(PARSE_ARGV 1 arg SHORT DRIVER "")
  if(NOT arg_DRIVER)
    set(arg_DRIVER .c)
  endif()
  list(GET gcc_${arg_DRIVER} 0 driver)
  cmake_path(GET file STEM target)
  add_custom_command(OUTPUT ${here}/${file} DEPENDS ${objects} VERBATIM COMMAND_EXPAND_LISTS
    COMMAND ${driver} ${objects} ${arg_UNPARSED_ARGUMENTS} -static -pthread -o ${here}/${file})
  add_custom_target(${target}-program DEPENDS ${here}/${file})
  add_dependencies(${target}-program copied-dlls harness)
  add_dependencies(tests ${target}-program)
  if(arg_SHORT)
    add_dependencies(short-tests ${target}-program)
  endif()
  set(objects PARENT_SCOPE)
endfunction()

# wine_test(NAME [SHORT] [ENVIRONMENT name=value...] [ON_HOST] COMMAND word...)
function(wine_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "SHORT;ON_HOST" "" "ENVIRONMENT;COMMAND")
  if(NOT arg_ON_HOST)
    list(PREPEND arg_COMMAND ${wine})
  endif()
  add_test(NAME ${name} COMMAND ${arg_COMMAND})
  set_tests_properties(${name} PROPERTIES FIXTURES_REQUIRED wine TIMEOUT 600
                       ENVIRONMENT "BUILD_TREE=${PROJECT_BINARY_DIR};${arg_ENVIRONMENT}")
  if(arg_SHORT)
    set_tests_properties(${name} PROPERTIES LABELS short)
  endif()
endfunction()

add_test(NAME wine.start COMMAND ${wine} start)
add_test(NAME wine.stop COMMAND ${wine} stop)
set_tests_properties(wine.start PROPERTIES FIXTURES_SETUP wine)
set_tests_properties(wine.stop PROPERTIES FIXTURES_CLEANUP wine)

add_custom_target(tests)
add_custom_target(short-tests)
set(dlls omp-heddle ${runtime_names})
list(TRANSFORM dlls REPLACE "(.+)" "$<TARGET_FILE:\\1>")
add_custom_target(copied-dlls COMMAND ${CMAKE_COMMAND} -E copy_if_different ${dlls} ${here})
add_dependencies(copied-dlls runtime)

compile(harness gcc host/check.c windows/harness.c FLAGS -Dweak=used)
add_custom_target(harness DEPENDS ${objects})
set(harness ${objects})
set(objects)

file(GLOB constructs CONFIGURE_DEPENDS RELATIVE ${tests} ${tests}/host/constructs/*.c)
file(GLOB cases CONFIGURE_DEPENDS RELATIVE ${tests} ${tests}/host/cases/*.c*)
file(GLOB misuses CONFIGURE_DEPENDS RELATIVE ${tests} ${tests}/check/*.c)
list(FILTER misuses EXCLUDE REGEX stopped)
set(own_header -I${PROJECT_SOURCE_DIR}/include)
foreach(family gcc clang)
  compile(constructs ${family} ${constructs})
  link(constructs-${family}.exe SHORT ${harness} ${${family}_runtime})
  wine_test(constructs.${family} SHORT COMMAND constructs-${family}.exe)

  compile(cases ${family} ${cases})
  link(cases-${family}.exe DRIVER .cpp ${harness} ${${family}_runtime})
  wine_test(cases.${family} COMMAND cases-${family}.exe -cancel.c)
  foreach(program constructs cases)
    wine_test(${program}.cancellable.${family} ENVIRONMENT OMP_CANCELLATION=true
              COMMAND ${program}-${family}.exe)
  endforeach()
  wine_test(constructs.passive.${family} ENVIRONMENT OMP_WAIT_POLICY=passive
            COMMAND constructs-${family}.exe)

  compile(ompt ${family} ompt/recorder.c ompt/constructs.c ompt/tasks.c
          FLAGS ${own_header} -fno-optimize-sibling-calls)
  link(ompt-${family}.exe ${harness} ${${family}_runtime} ${clang_runtime})
  wine_test(ompt.${family} ENVIRONMENT OMP_CANCELLATION=true COMMAND ompt-${family}.exe)

  compile(misuse ${family} ${misuses})
  link(misuse-${family}.exe -Wl,--export-all-symbols ${${family}_runtime})
endforeach()

compile(fortran gcc host/constructs.f90)
link(fortran.exe DRIVER .f90 ${gcc_runtime})
wine_test(fortran COMMAND fortran.exe)

compile(tool gcc ompt/lifecycle_tool.c FLAGS ${own_header})
link(tool.dll SHORT -shared)

file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${tests} vcomp/*.c)
compile(vcomp gcc ${sources})
link(vcomp.exe SHORT ${harness} $<TARGET_LINKER_FILE:vcomp140>)
wine_test(vcomp SHORT COMMAND vcomp.exe)

compile(mixed gcc windows/mixed.c host/mixed/part.c)
compile(mixed clang host/mixed/part.c)
link(mixed.exe SHORT ${harness} $<TARGET_LINKER_FILE:vcomp140> ${gcc_runtime}
     $<TARGET_LINKER_FILE:libiomp5md>)
wine_test(mixed SHORT COMMAND mixed.exe)

compile(plugin gcc windows/plugin.c)
link(plugin.dll SHORT -shared ${gcc_runtime})
compile(loader gcc windows/loader.c)
link(loader.exe SHORT ${harness})
wine_test(loader SHORT COMMAND loader.exe)

add_executable(groups EXCLUDE_FROM_ALL groups.c ../../src/os/mask.c ../../src/base/alloc.c
               ../../src/base/message.c ../../src/os/windows/heap.c ../../src/os/windows/libc.c
               ../../src/os/windows/system.c ../host/check.c harness.c)
target_include_directories(groups PRIVATE ../host)
target_compile_options(groups PRIVATE -fno-builtin -Dweak=used)
target_link_libraries(groups PRIVATE heddle_options)
set_target_properties(groups PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${here})
add_dependencies(tests groups)
add_dependencies(short-tests groups)
wine_test(groups SHORT COMMAND groups.exe)

compile(which gcc windows/which.c)
link(which.exe SHORT ${gcc_runtime})

foreach(family gcc clang)
  compile(overheads ${family} ../bench/windows/overheads.c FLAGS -O2)
  link(overheads-${family}.exe ${${family}_runtime})
endforeach()
compile(overheads-microsoft gcc ../bench/windows/overheads.c FLAGS -O2 -DMICROSOFT
        -I${CMAKE_CURRENT_SOURCE_DIR})
link(overheads-microsoft.exe $<TARGET_LINKER_FILE:vcomp140>)
add_custom_target(overheads-programs)
add_dependencies(overheads-programs overheads-gcc-program overheads-clang-program
                 overheads-microsoft-program)

set(unittest ${HEDDLE_PYTHON} -B -m unittest discover --verbose -s ${CMAKE_CURRENT_SOURCE_DIR} -p)
wine_test(command SHORT ON_HOST COMMAND ${unittest} test_command.py)
wine_test(checker ON_HOST COMMAND ${unittest} test_checker.py)
wine_test(peers SHORT ON_HOST COMMAND ${unittest} test_peers.py)
wine_test(wheels ON_HOST COMMAND ${unittest} test_wheels.py)
