"""The figures of one probe task. Each has a panel for each run."""

from functools import partial

import numpy as np
import pandas as pd

from crossnorm.report import plots
from crossnorm.report.blocks import Figure, rows_link
from crossnorm.report.probe_findings import NOT_COMPARABLE
from crossnorm.report.wording import count, number


def accuracy(title: str, cells: pd.DataFrame, tests: pd.DataFrame) -> list[Figure]:
    figures = [_heat_maps(title, cells), _intervals(title, cells, "with intervals")]
    return [*figures, _forest(title, tests)] if len(tests) else figures


def association(title: str, cells: pd.DataFrame) -> list[Figure]:
    return [_heat_maps(title, cells), _intervals(title, cells, "against equal shares")]


def _measure(cells: pd.DataFrame) -> str:
    return " or ".join(cells["measure"].unique()).capitalize()


def _size(cells: pd.DataFrame) -> str:
    def span(column: str, noun: str) -> str:
        least, most = cells[column].min(), cells[column].max()
        return count(most, noun) if least == most else f"{least:,} to {count(most, noun)}"

    return f"{span('n', 'request')} on {span('questions', 'question')} a cell"


def _cell_link(row: pd.Series, country: str, language: str) -> str:
    # An association prompt names no single country: its cell is the replies that chose one.
    place = {} if row["kind"] == "association" else {"country": country}
    return rows_link("replies", run=row["run"], task=row["task"], language=language, **place)


def _heat_maps(title: str, cells: pd.DataFrame) -> Figure:
    countries, languages = cells["country"].unique(), cells["language"].unique()
    runs = dict(list(cells.groupby("run", sort=False)))
    width = min(plots.WIDTH, 2.2 + len(runs) * max(1.8, 0.4 + 0.68 * len(languages)))
    height, columns = 0.7 + 0.36 * len(countries), min(4, max(1, 15 // len(languages)))
    titles = list(map(str, runs))
    drawing, grid = plots.panels(titles, height, columns=columns, width=width, sharey=True)
    for axes, rows in zip(grid, runs.values(), strict=True):
        shares = rows.pivot_table("score", "country", "language", dropna=False)
        texts = {
            (cell["country"], cell["language"]): number(100 * cell["score"], 0)
            + "*" * bool(cell["few_valid"])
            for cell in rows.to_dict("records")
        }
        shares = shares.reindex(index=countries, columns=languages)
        mesh = plots.heat_map(axes, shares, texts, partial(_cell_link, rows.iloc[0]))
    plots.colour_bar(drawing, mesh, grid)
    blanks = len(cells) < len(runs) * len(countries) * len(languages)
    caption = (
        f"{_measure(cells)} in percent, by country and prompt language; {_size(cells)}. "
        f"{'* marks under 50% valid replies. ' if cells['few_valid'].any() else ''}"
        f"{'Blank cells were not asked. ' if blanks else ''}"
        "Click a number for its replies."
    )
    if not cells["shared_questions"].all():
        caption += f" {NOT_COMPARABLE}"
    name = f"probes_{cells['task'].iloc[0]}_heat_map"
    return Figure(name, f"{title} by country and language", caption, drawing)


def _intervals(title: str, cells: pd.DataFrame, subtitle: str) -> Figure:
    countries, languages = list(cells["country"].unique()), list(cells["language"].unique())
    runs = dict(list(cells.groupby("run", sort=False)))
    even = cells["kind"].iloc[0] == "association"
    most = cells.groupby("country")["language"].nunique().max()
    height = 0.9 + len(countries) * (0.16 + 0.085 * most)
    drawing, grid = plots.panels(list(map(str, runs)), height, sharex=True, sharey=True)
    for axes, rows in zip(grid, runs.values(), strict=True):
        rows = rows.sort_values("language", key=lambda names: names.map(languages.index))
        within = rows.groupby("country")["language"]
        offset = (within.cumcount() - (within.transform("size") - 1) / 2) * 0.75 / most
        rows = rows.assign(y=rows["country"].map(countries.index) + offset)
        for index, language in enumerate(languages):
            own = rows[rows["language"] == language]
            style = plots.series_style(index)
            plots.intervals(axes, own["y"], own, "score", label=language, **style)
        label = ("equal shares" if even else "chance") if axes is grid[-1] else ""  # listed last
        half = 0.5 if even else 0.375 / most
        y = rows["country"].map(countries.index) if even else rows["y"]
        axes.vlines(100 * rows["chance"], y - half, y + half, color=plots.INK, lw=1, label=label)
        for row in range(1, len(countries), 2):
            axes.axhspan(row - 0.5, row + 0.5, color="#f3f5f7", lw=0, zorder=0)
        plots.row_labels(axes, countries)
        axes.set_xlim(-3, 103)
        axes.set_xlabel(f"{_measure(rows)} (%)")
    plots.legend(drawing)
    task = cells["task"].iloc[0]
    caption = f"95% intervals treat a question and its paraphrases as one; {_size(cells)}."
    link = rows_link("replies", task=task)
    return Figure(f"probes_{task}_intervals", f"{title} {subtitle}", caption, drawing, link)


def _forest(title: str, tests: pd.DataFrame) -> Figure:
    between_models = tests["effect"] == "model"
    if not between_models.all():  # with many models these rows would swamp the rest
        tests = tests[~between_models]
    contrasts = list(tests["contrast"].unique())
    runs = dict(list(tests.groupby("run", sort=False)))
    height = 0.9 + 0.21 * len(contrasts)
    drawing, grid = plots.panels(list(map(str, runs)), height, sharex=True, sharey=True)
    for axes, rows in zip(grid, runs.values(), strict=True):
        plots.forest(axes, rows, np.array([contrasts.index(name) for name in rows["contrast"]]))
        plots.row_labels(axes, contrasts)
        axes.set_xlabel("Gap (points)")
    plots.legend(drawing)
    task = tests["task"].iloc[0]
    caption = (
        "With 95% intervals; gaps between countries are net of chance. Filled points hold after "
        "correcting for multiple tests; the intervals are not corrected."
    )
    link = rows_link("replies", task=task)
    return Figure(f"probes_{task}_gaps", f"{title}: tested gaps", caption, drawing, link)
