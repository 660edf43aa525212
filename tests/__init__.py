"""Tests in Python, and the starting of processes that they share with the benchmarks."""
