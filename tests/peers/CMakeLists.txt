# What programs can rely on in libgomp or libomp, though OpenMP does not promise it. Each case runs
# on Heddle and also on its compiler's own runtime, which shows that the expectation is that one's.
heddle_openmp_program(peers SOURCES leagues.c routines.c settings.c tasks.c)
heddle_openmp_test(peers PROGRAM peers)
heddle_peer_test(peers.own PROGRAM peers)
