"""The experiment: pseudo-homonyms, test items, decisions, scores and statistical tests."""
