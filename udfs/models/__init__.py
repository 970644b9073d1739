"""The models. `udfs.models.registry` has the table of types."""
