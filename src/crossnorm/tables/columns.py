"""Find the columns that a step needs among a file's headings."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from crossnorm.errors import UserError
from crossnorm.tables.cells import as_text

Column = str | tuple[str, ...]
"""Our name for a column, or that name followed by other spellings in order of preference."""


def _fold(heading: str) -> str:
    return re.sub(r"[\s_-]+", "_", as_text(heading).casefold())


class Wanted:
    """The columns asked for, with the user's `columns` setting applied."""

    def __init__(
        self,
        path: Path,
        required: Sequence[Column],
        optional: Sequence[Column],
        mapping: Mapping[str, str],
        keep_others: bool,
    ) -> None:
        self.path = path
        self.keep_others = keep_others
        columns = [(c,) if isinstance(c, str) else c for c in (*required, *optional)]
        self.spellings = {names[0]: names for names in columns}
        unknown = [name for name in mapping if name not in self.spellings]
        if unknown and not keep_others:
            raise UserError(
                f"{path}: `columns` has the key {unknown[0]!r}. Its keys are our names "
                f"({', '.join(self.spellings)}) and its values are the file's headings."
            )
        self.required = list(dict.fromkeys([*(c[0] for c in columns[: len(required)]), *mapping]))
        taken = {_fold(heading) for heading in mapping.values()}
        for name, names in self.spellings.items():
            self.spellings[name] = tuple(n for n in names if _fold(n) not in taken)
        self.spellings.update({name: (heading,) for name, heading in mapping.items()})

    def missing(self, headings: Sequence[str]) -> list[str]:
        folded = {_fold(heading) for heading in headings}
        return [n for n in self.required if folded.isdisjoint(map(_fold, self.spellings[n]))]

    def locate(self, headings: Sequence[str]) -> dict[str, int]:
        """The position of each column to read, under the name that it gets."""
        folded = [_fold(heading) for heading in headings]
        found: dict[str, int] = {}
        for name, spellings in self.spellings.items():
            spelling = next((s for s in spellings if _fold(s) in folded), None)
            if spelling is None:
                continue
            places = [i for i, heading in enumerate(folded) if heading == _fold(spelling)]
            if len(places) > 1:
                places = [i for i in places if headings[i] == spelling]
            if len(places) != 1:
                raise UserError(f"{self.path} has several columns named {spelling!r}. Rename one.")
            found[name] = places[0]
        if self.keep_others:
            for place, heading in enumerate(headings):
                if heading and place not in found.values():
                    found.setdefault(heading, place)
        return found

    def not_found(self, candidates: Sequence[Sequence[str]]) -> UserError:
        """The error for a file in which none of these rows holds the required headings."""
        rows = [[cell for cell in row if cell] for row in candidates if any(row)]
        if not rows:
            return UserError(f"{self.path} is empty. It needs: {', '.join(self.required)}.")
        closest = min(rows, key=lambda row: (len(self.missing(row)), len(row) < 2))
        name = self.missing(closest)[0]
        return UserError(
            f"{self.path} has no column {' or '.join(map(repr, self.spellings[name] or [name]))}. "
            f"Its headings are: {', '.join(cell[:40] for cell in closest[:30])}. "
            f"Rename one, or name it in the config: `columns: {{{name}: HEADING}}`."
        )
