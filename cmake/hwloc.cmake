# hwloc is linked into the core and hidden there. Loading it later could deadlock, against a thread
# in dl_iterate_phdr or in the child of a fork, and would mix it with a copy of the program's own.
#
# The archive is the system's. hwloc.symbols points some of what it imports at topo/hwloc_imports.c.
find_library(HEDDLE_HWLOC_ARCHIVE libhwloc.a DOC "The static library of hwloc 2.4 or later")
if(NOT HEDDLE_HWLOC_ARCHIVE)
  message(FATAL_ERROR "Heddle needs the static library of hwloc: libhwloc.a, in libhwloc-dev")
endif()
set(archive ${PROJECT_BINARY_DIR}/libhwloc-private.a)
set(symbols ${CMAKE_CURRENT_LIST_DIR}/hwloc.symbols)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${symbols} ${HEDDLE_HWLOC_ARCHIVE})
execute_process(COMMAND ${CMAKE_OBJCOPY} --enable-deterministic-archives --redefine-syms=${symbols}
                        ${HEDDLE_HWLOC_ARCHIVE} ${archive}.new COMMAND_ERROR_IS_FATAL ANY)
file(COPY_FILE ${archive}.new ${archive} ONLY_IF_DIFFERENT)
add_library(heddle_hwloc STATIC IMPORTED)
set_target_properties(heddle_hwloc PROPERTIES IMPORTED_LOCATION ${archive}
                      INTERFACE_LINK_OPTIONS LINKER:--exclude-libs,libhwloc-private.a)
