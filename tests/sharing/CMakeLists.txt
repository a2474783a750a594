# How the runtime shares CPUs, each part by itself on a simulated machine.
set(src ${PROJECT_SOURCE_DIR}/src)

add_executable(governor-test EXCLUDE_FROM_ALL governor.c machine.c ${src}/core/governor.c)
add_executable(parting-test EXCLUDE_FROM_ALL parting.c ${src}/sync/cpu_sharing.c
               ${src}/os/linux/affinity.c ${src}/os/mask.c)
target_link_options(parting-test PRIVATE
  LINKER:--wrap=sched_getcpu,--wrap=sched_getaffinity,--wrap=sched_setaffinity,--wrap=prctl)
target_link_libraries(parting-test PRIVATE heddle_lower_layers)

foreach(part governor parting)
  target_include_directories(${part}-test PRIVATE ../host)
  target_link_libraries(${part}-test PRIVATE check heddle_options)
  add_dependencies(tests ${part}-test)
  add_test(NAME sharing.${part} COMMAND ${part}-test)
endforeach()
