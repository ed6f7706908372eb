"""Encoder-decoder models."""

from collections import defaultdict
from functools import cached_property

import torch
import transformers

from crossnorm.config.models import Decoding
from crossnorm.models.option_totals import summed
from crossnorm.models.requests import (
    Choice,
    Deliver,
    Prompt,
    Reply,
    Scores,
    as_prompt,
    continued,
    plain_text,
)
from crossnorm.models.weights import Ids, batches, shared_length
from crossnorm.models.writing import Draft, GeneratingWeights


class Runner(GeneratingWeights):
    auto_class = transformers.AutoModelForSeq2SeqLM

    def encode(self, prompt: Prompt) -> Ids:
        return self.text_ids(plain_text(prompt), markers=True)

    def fits(self, prompt: Prompt, max_new_tokens: int) -> bool:
        return len(self.encode(prompt)) <= self.context

    @cached_property
    def _opening(self) -> Ids:
        own = self.network.generation_config
        return [t for t in (own.decoder_start_token_id, own.forced_bos_token_id) if t is not None]

    @torch.inference_mode()
    def generate(self, prompts: list[Prompt], decoding: Decoding, deliver: Deliver[Reply]) -> None:
        # The decoder cannot be padded, so a batch holds replies whose starts are equally long.
        alike: dict[int, list[tuple[Draft, Ids]]] = defaultdict(list)
        drafts = [
            Draft(self, p, self.encode(p), decoding, i, deliver) for i, p in enumerate(prompts)
        ]
        for draft in self.readable(drafts, room=0):
            start = self.text_ids(draft.prompt.reply_start)
            if self.unknown in start:
                draft.refuse("unknown_tokens")
            else:
                alike[len(start)].append((draft, self._opening + start))
        for group in alike.values():
            for batch in batches([len(draft.ids) for draft, _ in group], self.batch_tokens):
                drafts = [group[index][0] for index in batch]
                starts = self.padded([group[index][1] for index in batch])["input_ids"]
                inputs = self.padded([draft.ids for draft in drafts])
                self.write_plainly(drafts, **inputs, decoder_input_ids=starts)

    @torch.inference_mode()
    def score(self, choices: list[Choice], deliver: Deliver[Scores]) -> None:
        asked: list[tuple[int, Ids, list[Ids], int]] = []
        for index, choice in enumerate(choices):
            prompt = as_prompt(choice.prompt)
            ids, start = self.encode(prompt), self.text_ids(prompt.reply_start)
            replies = [self.text_ids(continued(prompt.reply_start, o)) for o in choice.options]
            if refusal := next(filter(None, map(self.refusal, [ids, *replies])), None):
                deliver(index, Scores(status=refusal))
                continue
            given = len(self._opening) + min(shared_length(start, reply) for reply in replies)
            asked.append((index, ids, [self._opening + reply for reply in replies], given))
        sizes = [len(ids) + sum(map(len, replies)) for _, ids, replies, _ in asked]
        for batch in batches(sizes, self.batch_tokens):
            group = [asked[number] for number in batch]
            with self.unrounded(token for g in group for reply in g[2] for token in reply):
                logprobs, firsts = self._logprobs([g[1] for g in group], [g[2] for g in group])
            spans = [
                (firsts[owner, number] + given - 1, reply[given:])
                for owner, (_, _, replies, given) in enumerate(group)
                for number, reply in enumerate(replies)
            ]
            totals = iter(summed(logprobs, spans))
            for index, _, replies, given in group:
                counts = tuple(len(reply) - given for reply in replies)
                deliver(index, Scores(tuple(next(totals) for _ in replies), counts))

    def _logprobs(
        self, prompts: list[Ids], replies: list[list[Ids]]
    ) -> tuple[torch.Tensor, dict[tuple[int, int], int]]:
        """A row for each place in the decoder, and the row at which each prompt's reply begins."""
        inputs = self.padded(prompts)
        states = self.network.get_encoder()(**inputs).last_hidden_state
        # A reply's last token is never read, so one that begins a longer reply needs no row.
        rows: list[tuple[int, Ids]] = []
        places: dict[tuple[int, int], int] = {}
        for owner, options in enumerate(replies):
            first = len(rows)
            for number, reply in sorted(enumerate(options), key=lambda item: -len(item[1])):
                read = reply[:-1] or reply
                begun = (r for r in range(first, len(rows)) if rows[r][1][: len(read)] == read)
                places[owner, number] = next(begun, len(rows))
                rows += [(owner, read)] * (places[owner, number] == len(rows))
        owners = [owner for owner, _ in rows]
        logprobs = self.network(
            encoder_outputs=(states[owners],),
            attention_mask=inputs["attention_mask"][owners],
            decoder_input_ids=self.padded([read for _, read in rows])["input_ids"],
            use_cache=False,
        ).logits.log_softmax(-1, dtype=torch.float32)
        return logprobs.flatten(0, 1), {key: row * logprobs.shape[1] for key, row in places.items()}
