# `make bench-apps BENCH='--programs xtb --rounds 5'` passes these words on.
add_custom_target(bench-apps USES_TERMINAL VERBATIM WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
                  COMMAND sh -fc [[exec python3 -B "$0" --build "$1" $BENCH]]
                          ${CMAKE_CURRENT_SOURCE_DIR}/run.py ${PROJECT_BINARY_DIR})
add_dependencies(bench-apps heddle runtime)
