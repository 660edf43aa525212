"""The benchmarks behind docs/reference/benchmarks.md. `make bench` runs them."""
