"""Runs OpenMP runtimes on a modelled machine. docs/scaling.md describes the model."""
