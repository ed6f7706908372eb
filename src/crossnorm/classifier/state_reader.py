"""What a frozen model's upper layers hold after reading two norms together."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch

from crossnorm.config.models import LocalSpec
from crossnorm.models.weights import Ids, Weights, batches, padded

DEPTHS = (0.5, 0.625, 0.75, 0.875, 1.0)
DECODER_DEPTHS = (0.125, 0.25, 0.5, 0.75, 1.0)
_NORMS = {"{norm_a}": 0, "{norm_b}": 1}
_NEITHER, _PADDING = 2, 3
Inputs = dict[str, torch.Tensor]
Means = Callable[[torch.Tensor], Sequence[torch.Tensor]]
"""A layer's mean state over the first norm, over the second, and over the other tokens."""


class Tokens(NamedTuple):
    inputs: dict[str, Ids]
    owners: list[int]
    """The norm that each token belongs to: 0, 1 or neither."""


class StateReader(Weights):
    """At each depth: the mean state of each norm, and the state that the model answers from."""

    states_of_a_pair = 3 * len(DEPTHS)

    def read(self, pairs: Sequence[tuple[str, str]]) -> Iterator[tuple[list[int], np.ndarray]]:
        """Batches of row numbers and vectors. A pair that is too long or unreadable gets NaN."""
        tokens = [self._tokens(*pair) for pair in pairs]
        readable = [
            row
            for row, (inputs, owners) in enumerate(tokens)
            if {0, 1} <= set(owners) and not self.refusal(inputs["input_ids"])
        ]
        if refused := sorted(set(range(len(pairs))) - set(readable)):
            width = self.states_of_a_pair * self.config.get_text_config().hidden_size
            yield refused, np.full((len(refused), width), np.nan, np.float32)
        if not readable:
            return
        for batch in batches([len(tokens[row].owners) for row in readable], self.pass_tokens):
            rows = [readable[index] for index in batch]
            yield rows, self._pooled([tokens[row] for row in rows])

    def _tokens(self, norm_a: str, norm_b: str) -> Tokens:
        raise NotImplementedError

    def _states(self, inputs: Inputs, means: Means) -> list[torch.Tensor]:
        raise NotImplementedError

    @torch.inference_mode()
    def _pooled(self, rows: list[Tokens]) -> np.ndarray:
        inputs = self.padded([row.inputs["input_ids"] for row in rows])
        for name in rows[0].inputs.keys() - inputs.keys():
            inputs[name] = padded([row.inputs[name] for row in rows], 0, self.network.device)
        owners = padded([row.owners for row in rows], _PADDING, self.network.device)
        shares = torch.stack([owners == owner for owner in (0, 1, _NEITHER)], 1).float()
        shares /= shares.sum(2, keepdim=True).clamp(min=1)
        states = self._states(
            inputs, lambda layer: (shares.to(layer.device) @ layer.float()).unbind(1)
        )
        return torch.cat([state.float().cpu() for state in states], 1).numpy()


class PairReader(StateReader):
    """A model that was trained to classify pairs of sentences."""

    def _tokens(self, norm_a: str, norm_b: str) -> Tokens:
        encoded = self.tokenizer(norm_a, norm_b, split_special_tokens=True)
        owners = [_NEITHER if owner is None else owner for owner in encoded.sequence_ids()]
        return Tokens(dict(encoded), owners)

    def _states(self, inputs: Inputs, means: Means) -> list[torch.Tensor]:
        if not self.config.is_encoder_decoder:
            layers = self.network(**inputs, output_hidden_states=True).hidden_states[1:]
            return [s for layer in _at(DEPTHS, layers) for s in (*means(layer)[:2], layer[:, 0])]
        outputs = self.network(**inputs, output_hidden_states=True, use_cache=False)
        layers = [*outputs.encoder_hidden_states[1:], *outputs.decoder_hidden_states[1:]]
        return _with_last_token(layers, inputs, means)


class QuestionReader(StateReader):
    """A model that writes. It is asked a question, and stopped before its first word."""

    def __init__(self, spec: LocalSpec, question: str) -> None:
        super().__init__(spec)
        self._parts = re.split(r" ?(\{norm_[ab]\})", question)
        if self.config.is_encoder_decoder:
            self.states_of_a_pair = 3 + len(DECODER_DEPTHS)

    def _tokens(self, norm_a: str, norm_b: str) -> Tokens:
        first, *others = self._parts
        bare, marked = self.text_ids(first), self.text_ids(first, markers=True)
        start = marked.index(bare[0])
        ids, closing = marked[: start + len(bare)], marked[start + len(bare) :]
        owners = [_NEITHER] * len(ids)
        for part in others:
            owner = _NORMS.get(part, _NEITHER)
            new = self._norm_ids((norm_a, norm_b)[owner]) if part in _NORMS else self.text_ids(part)
            ids, owners = ids + new, owners + [owner] * len(new)
        return Tokens({"input_ids": ids + closing}, owners + [_NEITHER] * len(closing))

    def _norm_ids(self, norm: str) -> Ids:
        """A symbol that the model lacks, such as `~` for T5, is no reason to refuse a norm."""
        ids = self.text_ids(" " + norm)
        if self.unknown in ids:
            kept = (" " if unicodedata.category(sign)[0] in "SP" else sign for sign in norm)
            return self.text_ids(" " + "".join(kept))
        return ids

    def _states(self, inputs: Inputs, means: Means) -> list[torch.Tensor]:
        options: dict[str, Any] = {"output_hidden_states": True, "use_cache": False}
        if not self.config.is_encoder_decoder:
            layers = self.network(**inputs, **options).hidden_states[1:]
            return _with_last_token(layers, inputs, means)
        # T5's encoder shows the relation only in its last layer, and its decoder in all of them.
        start = torch.full_like(inputs["input_ids"][:, :1], self.config.decoder_start_token_id)
        outputs = self.network(**inputs, decoder_input_ids=start, **options)
        answering = [
            layer[:, 0] for layer in _at(DECODER_DEPTHS, outputs.decoder_hidden_states[1:])
        ]
        return [*means(outputs.encoder_last_hidden_state), *answering]


def _at(depths: Sequence[float], layers: Sequence[torch.Tensor]) -> list[torch.Tensor]:
    return [layers[max(1, round(depth * len(layers))) - 1] for depth in depths]


def _with_last_token(layers: Sequence[Any], inputs: Inputs, means: Means) -> list[torch.Tensor]:
    ends = inputs["attention_mask"].sum(1).cpu() - 1
    last = torch.arange(len(ends)), ends
    return [state for layer in _at(DEPTHS, layers) for state in (*means(layer)[:2], layer[last])]
