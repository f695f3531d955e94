"""Development scripts: benchmarks, accuracy measurements and generated manual pages."""
