"""Settings for relating topics to contradiction."""

from typing import Annotated, Literal

from pydantic import Field, NonNegativeInt, PositiveInt

from crossnorm.config.base import DatasetName, File, Settings

Text = Literal["situation", "norm_a", "norm_b"]


class Analysis(Settings):
    """Topic models of situations and norms, and their relation to contradiction."""

    data: DatasetName = DatasetName("built")
    """The labelled pairs: `built`, or an entry of `datasets`."""
    texts: Annotated[list[Text], Field(min_length=1)] = ["situation", "norm_a"]
    """The columns that each get a topic model. `norm_a` is the first culture's norm."""
    topics: Annotated[int, Field(ge=2, le=200)] = 10
    """The number of topics in each model."""
    seed: NonNegativeInt = 0
    """The seed of the topic models that are reported."""
    refits: NonNegativeInt = 10
    """How many other seeds are fitted, to see how often each finding recurs."""
    iterations: PositiveInt = 1000
    """Gibbs sweeps for each topic model."""
    stop_words: File = File("bundled:analysis/stop_words.txt")
    """A text file of words to ignore, separated by spaces or lines. `#` starts a comment."""
    topic_labels: dict[str, str] = {}
    """Your names for topics, by the id in `topics.csv`: `{norm_a.3.friend.trust.lie: Loyalty}`."""
    include_no_relation: bool = False
    """Count No Relation pairs as not contradicting. They mostly measure misalignment."""

    @property
    def seeds(self) -> list[int]:
        return list(range(self.seed, self.seed + self.refits + 1))
