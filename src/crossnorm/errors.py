"""Errors that the user can mend, shown without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class UserError(Exception):
    """Names the file, row or key at fault, and says what to do."""


def suggest(name: str, valid: Iterable[str]) -> str:
    """A sentence that points from a wrong name to the nearest valid one."""
    nearest = get_close_matches(name, list(valid), n=1, cutoff=0)
    return f"Did you mean '{nearest[0]}'?" if nearest else "None is defined."
