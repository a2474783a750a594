// clang 22 starts a region by a newer entry point than LLVM 19's device runtime has.
void __kmpc_parallel_51(void *where, int thread, int active, int threads, int bind, void *body,
                        void *wrapper, void **arguments, long count);

__attribute__((always_inline)) void __kmpc_parallel_60(void *where, int thread, int active,
                                                       int threads, int bind, void *body,
                                                       void *wrapper, void **arguments, long count,
                                                       int strict) {
    (void)strict;
    __kmpc_parallel_51(where, thread, active, threads, bind, body, wrapper, arguments, count);
}
