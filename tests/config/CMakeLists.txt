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

# The test is a short run from a fixed seed. Start `config-fuzz` by hand for a long one.
find_program(HEDDLE_FUZZ_COMPILER clang-19)
if(HEDDLE_FUZZ_COMPILER)
  set(src ${PROJECT_SOURCE_DIR}/src)
  file(GLOB parser CONFIGURE_DEPENDS ${src}/config/*.c)
  file(GLOB headers CONFIGURE_DEPENDS ${src}/config/*.h)
  list(REMOVE_ITEM parser ${src}/config/settings.c)
  list(APPEND parser ${src}/base/message.c ${src}/os/cpus.c ${CMAKE_CURRENT_SOURCE_DIR}/fuzz.c)
  add_custom_command(OUTPUT config-fuzz DEPENDS ${parser} ${headers} VERBATIM
    COMMAND ${HEDDLE_FUZZ_COMPILER} -O1 -g -D_GNU_SOURCE -I${src} -fno-sanitize-recover=all
            -fsanitize=fuzzer,address,undefined ${parser} -o config-fuzz)
  add_custom_target(config-fuzzer DEPENDS config-fuzz)
  add_dependencies(tests config-fuzzer)
  add_test(NAME config.fuzz
           COMMAND ${CMAKE_CURRENT_BINARY_DIR}/config-fuzz -seed=1 -runs=100000 -close_fd_mask=2)
endif()
