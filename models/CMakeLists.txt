# model_test(NAME MODEL DEFINE...). With a BUG_ define, the test is that SPIN finds the bug.
function(model_test name model)
  list(TRANSFORM ARGN PREPEND -D)
  add_test(NAME models.${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check
           ${CMAKE_CURRENT_SOURCE_DIR}/${model}.pml ${ARGN})
  set_tests_properties(models.${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600)
endfunction()

model_test(sleep sleep)
model_test(sleep.needs_the_sleepers_fence sleep BUG_NO_SLEEPER_FENCE)
model_test(sleep.needs_the_wakers_fence sleep BUG_NO_WAKER_FENCE)

model_test(exchange barrier)
model_test(exchange.needs_epochs_compared_by_difference barrier BUG_EQUAL_EPOCHS)
model_test(tree barrier TREE)
model_test(tree.needs_the_gate barrier TREE BUG_NO_GATE)
model_test(tree.needs_data_read_before_release barrier TREE BUG_EARLY_RELEASE)

model_test(deque deque)
model_test(deque.needs_a_sequentially_consistent_pop deque BUG_PLAIN_POP)

set(two_loops THREADS=2 LOOPS=2 CHUNKS=6 EXCHANGES=1)
set(three_threads THREADS=3 LOOPS=1 CHUNKS=5 EXCHANGES=1)
model_test(steal.two_loops steal ${two_loops})
model_test(steal.two_loops_in_a_tree steal THREADS=2 LOOPS=2 CHUNKS=6 EXCHANGES=0)
model_test(steal.three_threads steal ${three_threads})
model_test(steal.needs_positions_for_each_loop steal ${two_loops} BUG_SAME_POSITIONS)
model_test(steal.needs_an_atomic_take steal ${three_threads} BUG_PLAIN_TAKE)
model_test(steal.needs_the_last_member_to_ask steal ${two_loops} BUG_NOBODY_ASKS)
model_test(steal.needs_last_chunks_claimed_in_order steal ${two_loops} BUG_CLAIM_AHEAD)
