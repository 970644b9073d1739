"""Spark jobs, one to a module."""
