"""Settings: their schema, presets, word lists and the list of data sets."""
