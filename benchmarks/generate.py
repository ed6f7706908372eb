"""Greedy probe replies of up to 72 tokens, against lm-eval and against one prompt at a time."""

import numpy as np
from lm_eval.api.instance import Instance

from benchmarks import language_model as lm
from crossnorm import read_answer
from crossnorm.models import Decoding
from crossnorm.probes.ask import as_prompt
from crossnorm.probes.item import Request, from_frame

TOKENS = 72
ONE_IN = 8
"""The one-at-a-time loop has a steady rate, so it gets only one prompt in this many."""


def run(scale: float) -> list[dict]:
    table = lm.probe_prompts(grid="paper", limit=1).drop_duplicates("prompt")
    requests = from_frame(table.sample(frac=min(1, scale), random_state=0), Request)
    prompts = [as_prompt(request) for request in requests]
    texts = [lm.chat_text(prompt) for prompt in prompts]
    settings = {"until": [], "max_gen_toks": TOKENS, "do_sample": False}
    asked = [Instance("generate_until", {}, (text, settings), 0) for text in texts]
    with lm.our_model() as model:
        ours, replies = lm.timed(lambda: model.generate(prompts, Decoding(max_new_tokens=TOKENS)))
    peer, theirs, size = lm.at_best_batch_size(
        lambda size: lm.harness(size).generate_until(asked, disable_tqdm=True),
        size=16,
    )
    same = np.mean(
        [
            read_answer(mine.text, request.options) == read_answer(other.strip(), request.options)
            for request, mine, other in zip(requests, replies, theirs, strict=True)
            if request.options
        ]
    )
    few = texts[::ONE_IN]
    loop = lm.timed(lambda: lm.generate_in_batches(few, 1, TOKENS))[0] * len(texts) / len(few)
    return [
        lm.row("generate", len(texts), ours, peer, peer_batch_size=size, same_answers=same),
        lm.row("generate_one_at_a_time", len(texts), ours, loop, peer_prompts=len(few)),
    ]
