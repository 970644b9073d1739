"""Benchmarks of what a model knows besides the meanings of homonyms."""
