"""Side-by-side benchmarks. Each module named bench_* has a `run()` that yields table lines."""
