add_executable(config-test EXCLUDE_FROM_ALL given.c values.c messages.c cpus.c)
target_include_directories(config-test PRIVATE ../host)
target_link_libraries(config-test PRIVATE check heddle_lower_layers)
add_dependencies(tests config-test)
add_test(NAME config.settings COMMAND config-test)

if(CMAKE_CROSSCOMPILING)
  return()
endif()
foreach(script env-command reference-page)
  add_test(NAME config.${script} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${script} $<TARGET_FILE:heddle>)
endforeach()

set(src ${PROJECT_SOURCE_DIR}/src)
file(GLOB parser CONFIGURE_DEPENDS ${src}/config/*.c)
file(GLOB headers CONFIGURE_DEPENDS ${src}/config/*.h)
list(REMOVE_ITEM parser ${src}/config/settings.c)
heddle_fuzz_test(config.fuzz PROGRAM config-fuzz FLAGS -O1 DEPENDS ${headers}
                 SOURCES fuzz.c ${parser} ${src}/base/message.c ${src}/os/linux/cpus.c
                         ${src}/os/linux/process.c
                 ARGS -runs=100000 -close_fd_mask=2)
