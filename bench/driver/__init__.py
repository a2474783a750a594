"""The benchmark driver: bench/run starts it."""
