"""The most rows and bytes that the tables of `norms` can hold, before they are made.

At most, every text of the smaller corpus finds a match, the longest answers are the ones matched,
and every reply is as long as it may be.
"""

from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
import pyarrow.compute as pc
import pyarrow.parquet as pq
from pydantic import TypeAdapter

from crossnorm.config.models import Decoding, ModelSpec
from crossnorm.config.norms import Extract, Relate
from crossnorm.estimate.bill import most_written
from crossnorm.estimate.jobs import Job
from crossnorm.models.translate import reply_limit

as_spec: Callable[[Any], ModelSpec] = TypeAdapter(ModelSpec).validate_python
TEXTS = ("question", "answer")
_READERS = ("extract_norms", "judge_norms")


class Candidates(NamedTuple):
    """The norms extracted from one answer: how many, and their bytes together."""

    number: int
    size: int


class Sizes:
    """`locate` gives where an output of the study can be read, or None if it is not known yet."""

    def __init__(self, pending: Sequence[Job], locate: Callable[[str], Path | None]) -> None:
        self._settings = {job.name: job.settings for job in pending}
        self._pending, self.locate = pending, locate
        made = (Path(path) for job in pending for path in job.outputs.values())
        self._work = next((Path(*p.parts[:2], "work") for p in made if "work" in p.parts), Path())

    @cached_property
    def answers(self) -> pd.DataFrame:
        """For each aligned question: the bytes of its texts to translate, and of those shown."""
        readers = (job for job in self._pending if job.name in _READERS)
        given = next((job.inputs["answers"] for job in readers), "")
        if path := (given and self.locate(given)) or self._table("aligned_answers"):
            rows = _bytes(path, [*TEXTS, "question_en", "answer_en"])
            count = len(rows)
        else:
            questions = _bytes(self._table("questions"), ["question"], "row")
            dump = _bytes(
                self._table("best_answers"), ["answer", "question_en", "answer_en"], "row"
            )
            rows = questions.merge(dump, on="row")
            count = min(len(rows), self._norms_a["situation_id"].nunique())
        sizes: dict[str, pd.Series] = {}
        for text in TEXTS:
            lacking = rows[text].where(rows[f"{text}_en"] == 0, 0)
            translated = lacking.map({size: self._translated(size) for size in lacking.unique()})
            shown = pd.concat([rows[text], rows[f"{text}_en"], translated], axis=1).max(axis=1)
            sizes |= {f"untranslated_{text}": lacking, text: shown}
        return pd.DataFrame({name: size.nlargest(count).to_numpy() for name, size in sizes.items()})

    @cached_property
    def cases(self) -> pd.DataFrame:
        """For each norm to relate: its bytes, and those of its situation."""
        situations = _bytes(self._table("situations"), ["situation"], "situation_id")
        rows = self._norms_a.merge(situations, on="situation_id")
        if path := self._table("pairs"):
            return rows.merge(pd.read_parquet(path, columns=["situation_id"]))
        count = rows["situation_id"].value_counts().head(len(self.answers)).sum()
        return pd.DataFrame({c: rows[c].nlargest(count).to_numpy() for c in ("situation", "norm")})

    @cached_property
    def candidates(self) -> Candidates:
        if path := self._table("extracted"):
            norms = _bytes(path, ["norm"], "question_id").groupby("question_id")["norm"]
            return Candidates(max(norms.size(), default=1), max(norms.sum(), default=0))
        given = self._settings["extract_norms"]
        settings = Extract(**given["settings"])
        return Candidates(
            settings.max_norms, most_written(as_spec(given["model"]), settings.decoding)
        )

    def labelled(self, table: str) -> pd.DataFrame:
        """For each labelled pair: its split, and the bytes of its norms and explanation."""
        if path := self.locate(table):
            return _bytes(path, ["norm_a", "norm_b", "explanation"], "split")
        given = self._settings["relate_norms"]
        decoding = Relate(**given["settings"]).decoding
        writers = filter(None, (given["model"], given["explainer"]))
        explanation = max(most_written(as_spec(writer), decoding) for writer in writers)
        # Splits keep related pairs together, so any pair may end up in the test split.
        return pd.DataFrame({"norm_a": self.cases["norm"]}).assign(
            norm_b=self.candidates.size, explanation=explanation, split="test"
        )

    @cached_property
    def _norms_a(self) -> pd.DataFrame:
        return _bytes(self._table("situation_norms"), ["norm"], "situation_id")

    def _translated(self, size: int) -> int:
        if not size or "translate_answers" not in self._settings:
            return 0
        translator = as_spec(self._settings["translate_answers"]["translator"])
        return most_written(translator, translation_decoding(size))

    def _table(self, name: str) -> Path | None:
        return self.locate(str(self._work / "norms" / f"{name}.parquet"))


def translation_decoding(size: int) -> Decoding:
    return Decoding(max_new_tokens=reply_limit("x" * size))


def _bytes(path: Path | None, texts: list[str], *others: str) -> pd.DataFrame:
    """A table with the length of each text in its place, read a part at a time."""
    with pq.ParquetFile(path) as file:
        parts = [
            part.to_pandas().assign(
                **{name: pc.binary_length(part[name]).to_numpy() for name in texts}
            )
            for part in file.iter_batches(4096, columns=[*texts, *others])
        ]
    return (
        pd.concat(parts, ignore_index=True)
        if parts
        else pd.DataFrame(columns=[*texts, *others], dtype=int)
    )
