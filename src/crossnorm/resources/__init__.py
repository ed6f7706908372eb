"""Bundled data: the starter study, prompts and word lists."""

from pathlib import Path


def resource(name: str) -> Path:
    """A bundled file or folder. Given a literal, it counts as the caller's code for staleness."""
    return Path(__file__).parent / name
