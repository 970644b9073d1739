"""Rules that decide from labelled examples, over the features of any encoder."""
