add_executable(barrier-model EXCLUDE_FROM_ALL barrier_model.c ${PROJECT_SOURCE_DIR}/src/sync/shape.c)
target_link_libraries(barrier-model PRIVATE heddle_lower_layers)

# `make bench-model` runs it on its example machines.
add_custom_target(bench-model COMMAND barrier-model USES_TERMINAL)
