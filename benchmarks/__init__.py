"""Side-by-side timings. docs/performance.md has the commands and the current figures."""
