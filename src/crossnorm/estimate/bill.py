"""The calls and tokens of one job, by hosted model."""

import math
from collections import defaultdict
from dataclasses import dataclass

from crossnorm.config.hosted import HostedSpec
from crossnorm.config.models import Decoding, ModelSpec
from crossnorm.models import Prompt
from crossnorm.models.hosted.chat import most_tokens, reply_limit
from crossnorm.models.hosted.model import text_tokens

BYTES_PER_TOKEN = 4
"""Text that a model has yet to write counts as this many tokens for each that it may write, since
the model that reads it may split it more finely."""


@dataclass
class Usage:
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0


class Bill:
    """Local models may be charged too, and cost nothing."""

    def __init__(self) -> None:
        self.usage: dict[HostedSpec, Usage] = defaultdict(Usage)

    def ask(self, spec: ModelSpec, prompt: Prompt, decoding: Decoding, times: int = 1) -> None:
        if isinstance(spec, HostedSpec):
            self._add(spec, times, *most_tokens(spec, prompt, decoding))

    def embed(self, spec: ModelSpec, text: str, times: int = 1) -> None:
        """A call for each text, though a request carries many."""
        if isinstance(spec, HostedSpec):
            self._add(spec, times, text_tokens(text), 0)

    def _add(self, spec: HostedSpec, times: int, input_tokens: int, output_tokens: int) -> None:
        usage = self.usage[spec]
        usage.calls += times
        usage.input_tokens += times * input_tokens
        usage.output_tokens += times * output_tokens


def most_written(spec: ModelSpec, decoding: Decoding) -> int:
    """The size of the longest reply. A reasoning model may spend its whole limit on the reply."""
    if isinstance(spec, HostedSpec):
        return BYTES_PER_TOKEN * reply_limit(spec, decoding)
    return BYTES_PER_TOKEN * decoding.max_new_tokens


def filler(size: float) -> str:
    """Text of this many bytes, in characters so wide that no cut leaves less than of real text."""
    return "\U0001d431" * math.ceil(size / 4)
