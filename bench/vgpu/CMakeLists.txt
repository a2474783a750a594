add_executable(interpreter-speed EXCLUDE_FROM_ALL interpreter_speed.c)
target_link_libraries(interpreter-speed PRIVATE heddle_options vgpu)
add_custom_target(bench-vgpu COMMAND interpreter-speed USES_TERMINAL)
