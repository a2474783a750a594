# The libraries that are linked in, so that an installed Heddle needs only the C library.
set(HEDDLE_LIBRARY_PREFIX /usr CACHE PATH "Where the static libraries of hwloc and libdw lie")
set(debian_folder ${CMAKE_SYSTEM_PROCESSOR}-linux-gnu)

function(heddle_find_archive name package)
  find_library(HEDDLE_ARCHIVE_${name} lib${name}.a HINTS ${HEDDLE_LIBRARY_PREFIX}/lib
               PATH_SUFFIXES ${debian_folder})
  if(package AND NOT HEDDLE_ARCHIVE_${name})
    message(FATAL_ERROR "Heddle needs the static library lib${name}.a, which is in ${package}")
  endif()
endfunction()

# The archives may have been built for glibc, and Debian's musl-gcc sees only musl's own headers.
if(HEDDLE_MUSL)
  target_compile_options(heddle_options INTERFACE
    "SHELL:-include ${PROJECT_SOURCE_DIR}/src/os/linux/musl.h"
    "SHELL:-idirafter ${HEDDLE_LIBRARY_PREFIX}/include"
    "SHELL:-idirafter ${HEDDLE_LIBRARY_PREFIX}/include/${debian_folder}")
endif()

# hwloc is hidden in the core. Loading it later could deadlock, against a thread in dl_iterate_phdr
# or in the child of a fork, and would mix it with a copy of the program's own. hwloc.symbols points
# some of what it imports at topo/hwloc_imports.c.
heddle_find_archive(hwloc libhwloc-dev)
set(archive ${PROJECT_BINARY_DIR}/libhwloc-private.a)
set(symbols ${CMAKE_CURRENT_LIST_DIR}/hwloc.symbols)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${symbols} ${HEDDLE_ARCHIVE_hwloc})
execute_process(COMMAND ${CMAKE_OBJCOPY} --enable-deterministic-archives --redefine-syms=${symbols}
                        ${HEDDLE_ARCHIVE_hwloc} ${archive}.new COMMAND_ERROR_IS_FATAL ANY)
file(COPY_FILE ${archive}.new ${archive} ONLY_IF_DIFFERENT)
add_library(heddle_hwloc STATIC IMPORTED)
set_target_properties(heddle_hwloc PROPERTIES IMPORTED_LOCATION ${archive}
                      INTERFACE_LINK_OPTIONS LINKER:--exclude-libs,libhwloc-private.a)

# Only the command has libdw, which reads source lines. Some builds of it do without zstd.
add_library(heddle_libdw INTERFACE)
foreach(library dw=libdw-dev elf=libelf-dev z=zlib1g-dev bz2=libbz2-dev lzma=liblzma-dev zstd=)
  string(REGEX MATCH "(.*)=(.*)" library ${library})
  set(name ${CMAKE_MATCH_1})
  heddle_find_archive(${name} "${CMAKE_MATCH_2}")
  if(HEDDLE_ARCHIVE_${name})
    target_link_libraries(heddle_libdw INTERFACE ${HEDDLE_ARCHIVE_${name}})
  endif()
endforeach()

# Their licences go with every installed tree.
set(licences ${PROJECT_BINARY_DIR}/share/doc/heddle/licences)
configure_file(packaging/third-party.txt ${licences}/README COPYONLY)
foreach(library hwloc=libhwloc15 elfutils=libdw1 zlib=zlib1g bzip2=libbz2-1.0 xz=liblzma5)
  string(REGEX MATCH "(.*)=(.*)" library ${library})
  if(EXISTS ${HEDDLE_LIBRARY_PREFIX}/share/doc/${CMAKE_MATCH_2}/copyright)
    configure_file(${HEDDLE_LIBRARY_PREFIX}/share/doc/${CMAKE_MATCH_2}/copyright
                   ${licences}/${CMAKE_MATCH_1} COPYONLY)
  endif()
endforeach()
file(GLOB texts /usr/share/common-licenses/*GPL-3)
file(COPY ${texts} DESTINATION ${licences})
