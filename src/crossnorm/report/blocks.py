"""What a report is made of."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlencode

import pandas as pd
from matplotlib.figure import Figure as Drawing

from crossnorm.config.study import BUILT


@dataclass
class Study:
    """The published tables, keyed like "norms/pairs", and the provenance record."""

    tables: Mapping[str, pd.DataFrame]
    record: Mapping[str, Any]

    def table(self, name: str) -> pd.DataFrame:
        """A table, or an empty one if the study has no such step."""
        return self.tables.get(name, pd.DataFrame())

    def labelled_pairs(self, dataset: str) -> pd.DataFrame:
        return self.table("norms/dataset" if dataset == BUILT else f"datasets/{dataset}")

    def setting(self, path: str) -> Any:
        """A config value by its dotted key, or None."""
        value = self.record["config"]
        for key in path.split("."):
            value = (value or {}).get(key)
        return value


@dataclass
class Finding:
    topic: str
    text: str
    caution: str = ""
    lines: dict[str, str] = field(default_factory=dict)
    """A sentence or two for each model."""


@dataclass
class Heading:
    title: str
    text: str = ""


@dataclass
class Figure:
    name: str
    title: str
    caption: str
    drawing: Drawing
    rows: str = ""
    """A link to the rows behind the figure, from `rows_link`."""


@dataclass
class Table:
    name: str
    title: str
    caption: str
    frame: pd.DataFrame
    folded: bool = False


@dataclass
class Browser:
    """Rows to filter and search. `filters` get a menu each; other columns are only shown."""

    name: str
    title: str
    frame: pd.DataFrame
    filters: list[str]
    texts: list[str]


Block = Heading | Figure | Table | Browser


@dataclass
class Section:
    name: str
    title: str
    findings: list[Finding] = field(default_factory=list)
    blocks: list[Block] = field(default_factory=list)


def rows_link(browser: str, **filters: object) -> str:
    """A link that opens a browser with some filters set."""
    return f"#{browser}?{urlencode(filters)}"
