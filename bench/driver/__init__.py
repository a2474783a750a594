"""The benchmark driver: bench/run.py starts it."""
