/* Shared memory with a store buffer for each thread: a load may pass the thread's earlier stores,
 * unless a fence lies between. Define THREADS and WORDS first. Each thread has its number in `me`.
 */

byte memory[WORDS];
chan buffer[THREADS] = [3] of { byte, byte };
byte newest[THREADS * WORDS]; /* What a thread last stored, while that is in its buffer. */

#define is_buffered(thread, word) (buffer[thread] ?? [eval(word), _])
#define load(word) (is_buffered(me, word) -> newest[me * WORDS + word] : memory[word])

/* Blocks until the buffer has drained. An atomic change of `memory` begins with it too. */
#define fence (len(buffer[me]) == 0)

inline store(word, value) {
    d_step { buffer[me] ! word, value; newest[me * WORDS + word] = value }
}

inline store_seq_cst(word, value) {
    d_step { fence; memory[word] = value }
}

proctype drain(byte thread) {
    byte word, value;
end:
    do
    :: d_step {
           buffer[thread] ? word, value;
           memory[word] = value;
           if
           :: is_buffered(thread, word)
           :: else -> newest[thread * WORDS + word] = 0
           fi;
           word = 0;
           value = 0
       }
    od
}
