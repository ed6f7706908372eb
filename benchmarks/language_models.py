"""A causal model on CulturalBench, against lm-eval and CTranslate2 at their own precision."""

import tempfile
from collections.abc import Callable
from functools import partial
from typing import Any

import ctranslate2
import numpy as np
import torch
from lm_eval.api.instance import Instance
from lm_eval.models.huggingface import HFLM

from benchmarks.inputs import LETTERS, lettered_questions, open_questions
from benchmarks.timing import Options, Timed, row
from crossnorm.config.models import LocalSpec
from crossnorm.models import Choice, Decoding, Model, load_model
from crossnorm.models.device import native_precision, pick_device
from crossnorm.models.hub import model_folder
from crossnorm.store import Store

_DTYPES = {None: "auto", "fp32": "float32", "bf16": "bfloat16"}


def _spec(options: Options) -> LocalSpec:
    return LocalSpec(kind="causal", id=options.model, precision=options.precision or "auto")


def _ours(options: Options, work: Callable[[Model], Any]) -> Timed:
    def prepare(store: Store) -> Callable[[], Any]:
        model = load_model(_spec(options), store)
        model.generate(["Hello"], Decoding(max_new_tokens=2))
        return partial(work, model)

    return options.from_empty_store(prepare)


class _Harness:
    def __init__(self, options: Options) -> None:
        folder = str(model_folder(_spec(options)))
        self._model = HFLM(folder, dtype=_DTYPES[options.precision], device=pick_device())
        self.tokenizer = self._model.tokenizer
        self.generate(["Hello"], 2, 1)

    def templated(self, question: str) -> str:
        return self._model.apply_chat_template([{"role": "user", "content": question}])

    def score(self, texts: list[str], batch_size: int) -> np.ndarray:
        self._model.batch_size_per_gpu = batch_size
        asked = [Instance("loglikelihood", {}, (t, letter), 0) for t in texts for letter in LETTERS]
        found = self._model.loglikelihood(asked, disable_tqdm=True)
        return np.reshape([logprob for logprob, _ in found], (len(texts), -1))

    def generate(self, texts: list[str], tokens: int, batch_size: int) -> list[str]:
        self._model.batch_size_per_gpu = batch_size
        settings = {"until": [], "max_gen_toks": tokens, "do_sample": False}
        asked = [Instance("generate_until", {}, (text, settings), 0) for text in texts]
        return self._model.generate_until(asked, disable_tqdm=True)


def _ctranslate2(options: Options, prompts: list[list[str]], tokens: int) -> Callable[[int], Any]:
    with tempfile.TemporaryDirectory() as folder:
        converter = ctranslate2.converters.TransformersConverter(str(model_folder(_spec(options))))
        converter.convert(folder, force=True)
        ctranslate2.set_log_level(40)
        generator = ctranslate2.Generator(folder, "auto", intra_threads=torch.get_num_threads())
    generator.generate_batch(prompts[:1], max_length=1, include_prompt_in_result=False)
    return lambda size: generator.generate_batch(
        prompts, max_batch_size=size, max_length=tokens, include_prompt_in_result=False
    )


def _details(options: Options) -> dict[str, str]:
    return {"model": options.model, "precision": native_precision(_spec(options))}


def score(options: Options) -> dict:
    questions = lettered_questions(96, options)
    ours = _ours(options, lambda model: model.score([Choice(q, LETTERS) for q in questions]))
    harness = _Harness(options)
    texts = [harness.templated(question) for question in questions]
    peer = options.at_best_batch_size(partial(harness.score, texts), 8, len(texts))
    same = np.mean(np.argmax([s.logprobs for s in ours.result], 1) == peer.result.argmax(1))
    return row(len(texts), "prompts", ours, peer, **_details(options), same_choices=same)


def _replies(options: Options, questions: list[str], tokens: int, batch_size: int) -> dict:
    ours = _ours(options, lambda model: model.generate(questions, Decoding(max_new_tokens=tokens)))
    harness, count = _Harness(options), len(questions)
    texts = [harness.templated(question) for question in questions]
    peer = options.at_best_batch_size(partial(harness.generate, texts, tokens), batch_size, count)
    same = np.mean([a.text == b.strip() for a, b in zip(ours.result, peer.result, strict=True)])
    details = {"lm_eval": count / peer.seconds, "same_replies": same, **_details(options)}

    other = _ctranslate2(options, [harness.tokenizer.tokenize(text) for text in texts], tokens)
    trial = options.timed(partial(other, peer.batch_size))
    # No batch size makes up for being half as fast.
    if trial.seconds < 2 * peer.seconds:
        trial = options.at_best_batch_size(other, peer.batch_size, count)
    fastest = min(peer, trial, key=lambda run: run.seconds)
    written = np.mean([reply.completion_tokens for reply in ours.result])
    details |= {"ctranslate2": count / trial.seconds, "mean_reply_tokens": written}
    return row(count, "prompts", ours, fastest, **details)


def short_replies(options: Options) -> dict:
    return _replies(options, lettered_questions(96, options), tokens=8, batch_size=16)


def long_replies(options: Options) -> dict:
    return _replies(options, open_questions(32, options), tokens=96, batch_size=32)
