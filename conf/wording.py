"""Counts as they stand in a sentence."""


def count(number: int, noun: str) -> str:
    """As in "1 model" and "1,200 test items"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
