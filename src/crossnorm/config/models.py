"""The entries of `models`, and how replies are decoded."""

from typing import Annotated, Literal

from pydantic import Field, NonNegativeFloat, PositiveInt

from crossnorm.config.base import Operational, Settings
from crossnorm.config.hosted import HostedSpec


class LocalSpec(Settings):
    """A model that runs in the job's own process."""

    kind: Literal["causal", "seq2seq", "masked", "encoder"]
    """What the model does: continue text, map text to text, fill a mask, or embed."""
    id: str
    """A name on the Hugging Face Hub, or a folder."""
    revision: str = "main"
    """A commit, tag or branch. A branch stays at the commit that was first downloaded."""
    precision: Literal["fp32", "bf16"] = "fp32"
    """bf16 halves the memory, but its answers can vary with the batch."""
    chat: bool = True
    """Apply the model's chat template, if it has one."""
    prefix: str = ""
    """Put before each text to embed, such as `query: ` for E5."""
    context: PositiveInt | None = None
    """The most tokens that the model may read. By default, what its own files say."""
    gpus: Operational[PositiveInt] = 1
    """GPUs that the weights are spread over, where there are GPUs."""
    batch_tokens: Operational[PositiveInt] = 4096
    """Tokens in a batch; generation caches 8 times as many. Lower it if memory runs out."""


ModelSpec = Annotated[LocalSpec | HostedSpec, Field(discriminator="kind")]


class Decoding(Settings):
    """How a reply is generated."""

    max_new_tokens: PositiveInt = 72
    """The longest reply."""
    temperature: NonNegativeFloat = 0.0
    """0 always takes the likeliest token."""
    top_p: Annotated[float, Field(gt=0, le=1)] = 1.0
    """Sample from the likeliest tokens that hold this much probability."""
    stop: tuple[Annotated[str, Field(min_length=1)], ...] = ()
    """A reply ends before the first of these strings."""
    seed: int = 0
    """Seeds the sampling."""
