"""The one exception that users see."""

from collections.abc import Iterable
from difflib import get_close_matches


class UserError(Exception):
    """A mistake that the user can mend. The message is a line or two that name the cause and the cure."""


def suggest(name: str, valid: Iterable[str]) -> str:
    """A sentence that names the valid name nearest to a wrong one, or all of them if none is near."""
    names = sorted(valid)
    nearest = get_close_matches(name, names, n=1)
    return f"Did you mean '{nearest[0]}'?" if nearest else f"Choose from: {', '.join(names)}."
