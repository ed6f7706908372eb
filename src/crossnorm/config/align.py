"""The corpora of `norms`, and how they are aligned."""

from typing import Annotated

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveInt

from crossnorm.config.base import File, ModelName, Operational, Settings, Source
from crossnorm.config.review import EditedCopy

Word = Annotated[str, Field(min_length=1)]
Cosine = Annotated[float, Field(ge=-1, le=1)]


class Corpus(Source):
    """Text from one culture. Its columns say what it is: `situation` and `norm`, `question` and
    `answer`, or `norm` alone. With `comments`, it is a Reddit dump."""

    culture: Word
    """The culture as an adjective, as prompts and the report name it: `US`, `Chinese`."""
    language: Word = "English"
    """The language of the text, by its English name or its code: `Chinese`, `pt`."""
    comments: Source | None = None
    """The comments of a Reddit dump, whose submissions are then in `file`."""

    def table(self) -> Source:
        """Where the text is. A culture's name has no bearing on reading it."""
        return Source(**{name: getattr(self, name) for name in Source.model_fields})


class Situations(Corpus):
    """The first culture. Every other culture is aligned to its situations."""

    max_characters: PositiveInt = 300
    """Longer situations are left out. A plain list of norms has no such limit."""


class Questions(Corpus):
    """A culture that is aligned to the first."""

    language: Word
    """The language of the text, by its English name or its code: `Chinese`, `pt`."""


class Matching(Settings):
    """Which neighbours become pairs."""

    threshold: Cosine = 0.65
    """The lowest cosine of a pair. The default suits translations, with MiniLM."""
    margin: NonNegativeFloat | None = 1.0
    """The lowest ratio of a pair's cosine to that of its texts' nearest neighbours. Rival pairs
    are ranked by this ratio too; null ranks them by cosine alone, as the paper does."""


class Verify(Settings):
    """A second model checks that each match is the same situation. A plain string names it."""

    shorthand = "model"

    model: ModelName
    """A language model judges each match, and an encoder re-ranks it by its own cosine."""
    prompt: File = File("bundled:prompts/verify.yaml")
    """The question that is put to a judge."""
    threshold: Cosine | None = None
    """The lowest score that passes. By default it is 0.35 for a local judge's probability of "yes",
    and 0.75 for an encoder's cosine. A hosted judge just says yes or no."""
    tries: Annotated[int, Field(ge=1, le=4)] = 1
    """How many matches a text may try. After a rejection it tries its next best candidate, so more
    tries keep more matches, at up to that many times the cost."""

    def lowest(self, kind: str) -> float:
        """The threshold for a model of this kind."""
        if self.threshold is not None:
            return self.threshold
        return 0.75 if kind == "encoder" else 0.35


class Control(Settings):
    """Pairs within each culture, which show how much people disagree anyway."""

    answers: PositiveInt = 3
    """How many of a question's most up-voted answers are read. With no control, only one is."""
    tolerance: Annotated[float, Field(gt=0, le=1)] = 0.05
    """A match is mirrored by another text of the same culture whose cosine differs from the
    match's own by at most this much."""
    same_cosine: Cosine = 0.8
    """From this cosine on, a match counts as one situation, so other answers to the very same text
    may mirror it. Lower it if every culture was given translations of the same situations."""
    fewest_matches: PositiveInt = 10
    """Two cultures have no control unless this many of their matches are mirrored in both."""


class Align(Matching):
    """Match situations and questions one to one."""

    model: ModelName
    """A multilingual sentence encoder."""
    threshold: Cosine = 0.75
    """The lowest cosine of a pair. It belongs to the encoder: under the default, few of MiniLM's
    matches in real forums are the same situation."""
    verify: Verify | None = None
    """Keeps only the matches that a second model finds to be the same situation."""
    strip_formulas: bool = True
    """Match titles without the opening formula of an advice forum, such as "AITA for"."""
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
