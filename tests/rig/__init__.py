"""Starts real processes on loopback, for benchmarks and for tests of whole fleets."""
