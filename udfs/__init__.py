"""The science and the readers, on NumPy, SciPy and Arrow data. Nothing here needs Spark."""
