"""Masked language models: an option of k tokens is scored in k masks at once."""

from collections import defaultdict
from functools import lru_cache
from itertools import accumulate
from typing import Any

import torch
import transformers

from crossnorm.config.models import LocalSpec
from crossnorm.models.option_totals import OptionTotals, summed
from crossnorm.models.requests import MASK, Choice, Deliver, Prompt, Scores, as_prompt
from crossnorm.models.weights import Ids, Weights, batches

# Text that is encoded after this gets no start-of-word marker.
_ANCHOR = "|"


class Runner(Weights):
    auto_class = transformers.AutoModelForMaskedLM

    def __init__(self, spec: LocalSpec) -> None:
        super().__init__(spec)
        self._mask = self.tokenizer.mask_token_id
        self._continuing = lru_cache(4096)(self._ids_after_text)
        marked = self.tokenizer.encode(self.tokenizer.mask_token)
        self._opening = marked[: marked.index(self._mask)]
        self._closing = marked[marked.index(self._mask) + 1 :]

    def fits(self, prompt: Prompt, max_new_tokens: int) -> bool:
        return len(self._filled(prompt, "x")[0]) + max_new_tokens <= self.context

    @torch.inference_mode()
    def score(self, choices: list[Choice], deliver: Deliver[Scores]) -> None:
        # Options of one length share a masked row, as do questions that differ only in options.
        readers: dict[tuple[int, ...], list[tuple[int, int, Ids]]] = defaultdict(list)
        for index, choice in enumerate(choices):
            filled = [self._filled(as_prompt(choice.prompt), option) for option in choice.options]
            refusals = (self.refusal(row) or self.refusal(hidden) for row, hidden in filled)
            if refusal := next(filter(None, refusals), None):
                deliver(index, Scores(status=refusal))
                continue
            for option, (row, hidden) in enumerate(filled):
                readers[tuple(row)].append((index, option, hidden))
        found = OptionTotals(choices, deliver)
        rows = list(readers)
        for batch in batches([len(row) for row in rows], self.pass_tokens):
            group = [rows[number] for number in batch]
            firsts = accumulate((row.count(self._mask) for row in group), initial=0)
            asked = [
                (f, *read) for f, row in zip(firsts, group, strict=False) for read in readers[row]
            ]
            with self.unrounded(token for *_, hidden in asked for token in hidden):
                logprobs = self._at_masks([list(row) for row in group])
            totals = summed(logprobs, [(first, hidden) for first, *_, hidden in asked])
            for (_, index, option, hidden), total in zip(asked, totals, strict=True):
                found.add(index, option, total, len(hidden))

    def _filled(self, prompt: Prompt, option: str) -> tuple[Ids, Ids]:
        """The prompt with masks for the option's tokens, and the tokens that they hide."""
        text = f"{prompt.text} {prompt.reply_start}".strip()
        shown = [
            asked.replace(MASK, reply) if MASK in asked else f"{asked} {reply}"
            for asked, reply in prompt.examples
        ]
        text = "\n".join(
            [*filter(None, [prompt.system]), *shown, text if MASK in text else f"{text} {MASK}"]
        )
        *befores, last = text.split(MASK)
        row, hidden = list(self._opening), []
        for number, before in enumerate(befores):
            row += (self._continuing if number else self.text_ids)(before.rstrip())
            if number or before.strip():
                ids = self._continuing(" " * before[-1:].isspace() + option)
            else:
                ids = self.text_ids(option)
            row += [self._mask] * len(ids)
            hidden += ids
        return row + self._continuing(last) + self._closing, hidden

    def _ids_after_text(self, text: str) -> Ids:
        anchor, ids = self.text_ids(_ANCHOR), self.text_ids(_ANCHOR + text)
        return ids[len(anchor) :] if ids[: len(anchor)] == anchor else self.text_ids(text)

    def _at_masks(self, rows: list[Ids]) -> torch.Tensor:
        inputs = self.padded(rows)
        masks = inputs["input_ids"] == self._mask

        def keep_masks(module: Any, arguments: Any, output: Any) -> None:
            # The output layer can cost more than all others, so it sees the masks alone.
            output["last_hidden_state"] = output["last_hidden_state"][masks][None]

        with self.network.base_model.register_forward_hook(keep_masks):
            logits = self.network(**inputs).logits[0]
        return logits.float().log_softmax(-1)
