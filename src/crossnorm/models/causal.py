"""Decoder-only models, with or without a chat template."""

import logging
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import torch
import transformers

from crossnorm.config.models import Decoding, LocalSpec
from crossnorm.models.architectures import (
    cache_bytes_per_token,
    pads_safely,
    steady_length,
    tree_length,
)
from crossnorm.models.cached_writing import write_from_tree
from crossnorm.models.chat import ChatFormat
from crossnorm.models.hub import other_template
from crossnorm.models.memory import free_bytes
from crossnorm.models.option_totals import OptionTotals, summed
from crossnorm.models.prefix_tree import score_rows
from crossnorm.models.requests import Choice, Deliver, Prompt, Reply, Scores, as_prompt, continued
from crossnorm.models.weights import Ids, batches, shared_length
from crossnorm.models.writing import Draft, GeneratingWeights

log = logging.getLogger(__name__)
_THOUGHTS_AT_ONCE = 256  # A thought is stored only with its answer, so a kill loses these.
_CLOSING_TOKENS = 32  # Room for a thought's closing, and for its text to be tokenised anew.
_CACHED_BATCHES = {"cpu": 8, "cuda": 64}


class Runner(GeneratingWeights):
    auto_class: Any = transformers.AutoModelForCausalLM

    def __init__(self, spec: LocalSpec) -> None:
        super().__init__(spec)
        self.format = ChatFormat(spec, self.tokenizer, other_template(spec))
        self.format.check()
        # Some models that also read images, such as mistral3, have no class for text alone.
        kind = type(self.config)
        text_alone = kind in transformers.MODEL_FOR_CAUSAL_LM_MAPPING
        if not text_alone and kind in transformers.MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING:
            self.auto_class = transformers.AutoModelForImageTextToText

    def _own_context(self) -> int:
        positions = getattr(self.config.get_text_config(), "max_position_embeddings", None)
        return int(positions or super()._own_context())

    def encode(self, prompt: Prompt, thought: str | None = None) -> Ids:
        return self.format.reply_ids(prompt, [prompt.reply_start], thought)[0]

    def fits(self, prompt: Prompt, max_new_tokens: int) -> bool:
        return len(self.encode(prompt)) + max_new_tokens <= self.context

    @torch.inference_mode()
    def generate(self, prompts: list[Prompt], decoding: Decoding, deliver: Deliver[Reply]) -> None:
        room = decoding.max_new_tokens
        unasked = self.format.token(self.format.thought.first) if self.format.is_chat else None
        for thoughts in self._thoughts(prompts, decoding):

            def with_thought(index: int, reply: Reply, thoughts: Any = thoughts) -> None:
                if (thought := thoughts[index]) and reply.answered:
                    tokens = reply.completion_tokens + thought.completion_tokens
                    reply = Reply(reply.text, reply.status, thought.prompt_tokens, tokens)
                    reply = replace(reply, thinking=thought.text)
                deliver(index, reply)

            drafts = []
            for index, thought in thoughts.items():
                ids = self.encode(prompts[index], thought.text if thought else None)
                draft = Draft(self, prompts[index], ids, decoding, index, with_thought)
                draft.thought_tokens = frozenset() if thought else unasked or frozenset()
                drafts.append(draft)
            self._write(self.readable(drafts, room))

    def _thoughts(
        self, prompts: list[Prompt], decoding: Decoding
    ) -> Iterator[dict[int, Reply | None]]:
        """Some of the prompts' thoughts at a time, by index. With thinking off there are none.

        A thought is written apart from its answer, so no stop string or limit on a reply cuts it.
        """
        if not self.spec.thinking:
            yield dict.fromkeys(range(len(prompts)))
            return
        last = self.format.thought.last
        thinking = decoding.model_copy(update={"stop": (last,), "seed": ~decoding.seed})
        for start in range(0, len(prompts), _THOUGHTS_AT_ONCE):
            thoughts: dict[int, Reply | None] = {}
            drafts = []
            for index, prompt in enumerate(prompts[start : start + _THOUGHTS_AT_ONCE], start):
                ids, bare = self.format.thought_ids(prompt), replace(prompt, reply_start="")
                free = self.context - len(self.encode(prompt, "")) - decoding.max_new_tokens
                draft = Draft(self, bare, ids, thinking, index, thoughts.__setitem__)
                draft.limit = max(1, min(self.spec.thinking_tokens, free - _CLOSING_TOKENS))
                draft.end_tokens |= self.format.token(last)
                drafts.append(draft)
            self._write(self.readable(drafts, 1))
            if cut := sum(t.status == "cut_off" for t in thoughts.values() if t):
                message = "%s: %d of %d thoughts were cut short. Raise `thinking_tokens`."
                log.warning(message, self.spec.id, cut, len(thoughts))
            yield thoughts

    def _write(self, drafts: list[Draft]) -> None:
        if not drafts:
            return
        cache_tokens, longest = self._cache_tokens(), tree_length(self.config)
        if short := [draft for draft in drafts if draft.longest <= longest]:
            write_from_tree(self.network, short, self.batch_tokens, cache_tokens)
        others = [draft for draft in drafts if draft.longest > longest]
        lengths = [len(draft.ids) for draft in others]
        for alike in self._alike([d.longest for d in others], lengths, pads_safely(self.config)):
            for batch in batches([lengths[index] for index in alike], self.batch_tokens):
                read = [others[alike[number]] for number in batch]
                for cached in batches([draft.longest for draft in read], cache_tokens):
                    group = [read[number] for number in cached]
                    self.write_plainly(group, **self.padded([d.ids for d in group], left=True))

    def _alike(self, final: list[int], lengths: list[int], padded: bool) -> Iterator[list[int]]:
        """Rows that give the same results together as alone."""
        groups: dict[Any, list[int]] = defaultdict(list)
        steady = steady_length(self.config)
        for row, length in enumerate(lengths):
            groups[(row,) if final[row] > steady else 0 if padded else length].append(row)
        return iter(groups.values())

    def _cache_tokens(self) -> int:
        """How many tokens' keys and values may be kept: what half of the free memory holds."""
        size = cache_bytes_per_token(self.config, self.network.dtype.itemsize)
        most = _CACHED_BATCHES[self.network.device.type] * self.spec.batch_tokens
        fitting = min(most, free_bytes(self.network) // 2 // size)
        return fitting * self.batch_tokens // self.spec.batch_tokens

    @torch.inference_mode()
    def score(self, choices: list[Choice], deliver: Deliver[Scores]) -> None:
        found = OptionTotals(choices, deliver)
        prompts = [as_prompt(choice.prompt) for choice in choices]
        for thoughts in self._thoughts(prompts, Decoding()):
            rows: list[tuple[Ids, int]] = []
            owners: list[tuple[int, int]] = []
            for index, thought in thoughts.items():
                start = prompts[index].reply_start
                starts = [start, *(continued(start, option) for option in choices[index].options)]
                thinking = thought.text if thought else None
                ids, *wholes = self.format.reply_ids(prompts[index], starts, thinking)
                if refusal := next(filter(None, map(self.refusal, wholes)), None):
                    deliver(index, Scores(status=refusal))
                    continue
                # An option can merge with the prompt's last token. All are scored from one place.
                given = max(1, min(shared_length(ids, whole) for whole in wholes))
                rows += [(whole, given) for whole in wholes]
                owners += [(index, option) for option in range(len(wholes))]
            with self.unrounded(token for ids, given in rows for token in ids[given : given + 1]):
                for row, total in self._totals(rows):
                    found.add(*owners[row], total, len(rows[row][0]) - rows[row][1])

    def _totals(self, rows: list[tuple[Ids, int]]) -> Iterator[tuple[int, float]]:
        """Each row's index, and the log-probability of its tokens past the given ones."""
        longest = tree_length(self.config)
        if short := [row for row, (ids, _) in enumerate(rows) if len(ids) <= longest]:
            totals = score_rows(self.network, [rows[row] for row in short], self.batch_tokens)
            yield from ((short[number], total) for number, total in totals)
        # A row's last token is never read, so options of one token share a pass.
        readers: dict[tuple[int, ...], list[int]] = defaultdict(list)
        for row, (ids, _) in enumerate(rows):
            if len(ids) > longest:
                readers[tuple(ids[:-1] or ids)].append(row)
        read = list(readers)
        lengths = [len(ids) for ids in read]
        # Padding on the right comes after all that is read, so it is safe for every architecture.
        for alike in self._alike(lengths, lengths, padded=True):
            for batch in batches([lengths[number] for number in alike], self.batch_tokens // 4):
                group = [read[alike[number]] for number in batch]
                inputs = self.padded([list(ids) for ids in group])
                for key, logits in zip(group, self.network(**inputs).logits, strict=True):
                    alike_rows = [rows[row] for row in readers[key]]
                    first = min(given for _, given in alike_rows) - 1
                    logprobs = logits[first : len(key)].float().log_softmax(-1)
                    spans = [(given - 1 - first, ids[given:]) for ids, given in alike_rows]
                    yield from zip(readers[key], summed(logprobs, spans), strict=True)
