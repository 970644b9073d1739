"""Experiments: the tasks that users type. Each module here is imported, so a new one needs no registering."""
