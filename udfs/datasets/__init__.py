"""Public data sets: downloading and reading them."""
