"""Tables that users bring: pairs, homonyms, word lists and labelled sentences."""
