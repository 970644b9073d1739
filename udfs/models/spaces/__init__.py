"""Spaces of word vectors, one to a module."""
