"""Encoders, which turn occurrences into features."""
