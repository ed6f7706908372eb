"""The two corpora of `norms`, and how they are aligned."""

from typing import Annotated

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveInt

from crossnorm.config.base import ModelName, Operational, Settings, Source
from crossnorm.config.review import EditedCopy

Word = Annotated[str, Field(min_length=1)]


class Corpus(Source):
    """Text from one culture."""

    culture: Word
    """The culture as an adjective, as prompts and the report name it: `US`, `Chinese`."""
    language: Word = "English"
    """The language of the text, named in English: `English`, `Chinese`."""

    def table(self) -> Source:
        """Where the text is. A culture's name has no bearing on reading it."""
        return Source(**{name: getattr(self, name) for name in Source.model_fields})


class Situations(Corpus):
    """The first culture: a row for each `situation` and `norm`, or Social Chemistry 101."""

    max_characters: PositiveInt = 300
    """Longer situations are left out."""


class Questions(Corpus):
    """The second culture: a row for each `question` and `answer`, or a known Q&A dump."""

    language: Word
    """The language of the questions and answers, named in English: `Chinese`, `Spanish`."""


class Matching(Settings):
    """Which neighbours become pairs."""

    threshold: Annotated[float, Field(ge=-1, le=1)] = 0.65
    """The lowest cosine of a pair. It belongs to the encoder: the default suits MiniLM."""
    margin: NonNegativeFloat | None = 1.0
    """The lowest ratio of a pair's cosine to that of its texts' nearest neighbours. Rival pairs
    are ranked by this ratio too; null ranks them by cosine alone, as the paper does."""


class Align(Matching):
    """Match situations and questions one to one."""

    model: ModelName
    """A multilingual sentence encoder."""
    approximate: bool = False
    """Search only nearby clusters: much faster on large corpora, but it can miss pairs."""
    shards: Operational[PositiveInt] = 1
    """Jobs that share the embedding, for a cluster or several GPUs."""
    sample_size: PositiveInt = 100
    """Random pairs on the sheet for checking."""
    seed: NonNegativeInt = 0
    """Seeds that sample."""
    checked: tuple[EditedCopy, ...] = ()
    """Filled-in copies of that sheet."""
    wanted_precision: Annotated[float, Field(gt=0, le=1)] = 0.8
    """The share of true matches for which the checked sample suggests a threshold."""

    def matching(self) -> Matching:
        return Matching(threshold=self.threshold, margin=self.margin)
