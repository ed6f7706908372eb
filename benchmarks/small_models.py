"""Encoders, masked and seq2seq models, against plain batches at equal precision."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
import transformers
from sentence_transformers import SentenceTransformer

from benchmarks.inputs import masked_sentences, norm_pairs
from benchmarks.timing import Options, Timed, row
from crossnorm.classifier.states import PairStates
from crossnorm.config.models import LocalSpec
from crossnorm.models import Choice, load_model
from crossnorm.models.device import pick_device
from crossnorm.models.hub import model_folder
from crossnorm.store import Store

_DTYPES = {"fp32": torch.float32, "bf16": torch.bfloat16}


def _spec(kind: str, name: str, options: Options) -> LocalSpec:
    """These checkpoints are in fp32, so that is every tool's default."""
    return LocalSpec(kind=kind, id=name, precision=options.precision or "fp32")


def _plain(kind: Any, spec: LocalSpec) -> tuple[Any, Callable[..., Any]]:
    network = kind.from_pretrained(model_folder(spec), dtype=_DTYPES[spec.precision])
    tokenizer = transformers.AutoTokenizer.from_pretrained(model_folder(spec))
    return network.to(pick_device()), tokenizer


def _tensors(tokenizer: Any, *texts: Sequence[str], **options: Any) -> Any:
    return tokenizer(*texts, padding=True, return_tensors="pt", **options).to(pick_device())


def _by_length(lengths: list[int], size: int) -> Iterator[list[int]]:
    order = np.argsort(lengths).tolist()
    return (order[start : start + size] for start in range(0, len(order), size))


def _peer(options: Options, work: Callable[[int], Any], size: int, most: int) -> Timed:
    with torch.inference_mode():
        return options.at_best_batch_size(work, size, most)


def embed(options: Options) -> dict:
    spec = _spec("encoder", "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", options)
    texts = list(dict.fromkeys(norm_pairs(1500, options)[["norm_a", "norm_b"]].to_numpy().ravel()))

    def prepare(store: Store) -> Callable[[], Any]:
        model = load_model(spec, store)
        model.embed(["Hello"])
        return lambda: model.embed(texts)

    ours = options.from_empty_store(prepare)
    dtype = {"dtype": _DTYPES[spec.precision]}
    library = SentenceTransformer(str(model_folder(spec)), model_kwargs=dtype)
    encode = partial(library.encode, normalize_embeddings=True)
    encode(["Hello"])
    peer = _peer(options, lambda size: encode(texts, batch_size=size), 64, len(texts))
    details = {"least_cosine": float(np.nanmin((ours.result * peer.result).sum(1)))}
    return row(len(texts), "texts", ours, peer, precision=spec.precision, **details)


def _scoring(options: Options, spec: LocalSpec, choices: list[Choice], totals: Callable) -> dict:
    """The peer reads one row for each option, as lm-eval and the papers' scripts do."""

    def prepare(store: Store) -> Callable[[], Any]:
        model = load_model(spec, store)
        model.score([Choice("Hello", ("a", "b"))])
        return lambda: model.score(choices)

    ours = options.from_empty_store(prepare)
    rows = [(choice.prompt, option) for choice in choices for option in choice.options]

    def plainly(size: int) -> np.ndarray:
        found = np.zeros(len(rows))
        for batch in _by_length([len(prompt + option) for prompt, option in rows], size):
            found[batch] = totals(*map(list, zip(*(rows[i] for i in batch), strict=True)))
        return found

    peer = _peer(options, plainly, 32, len(rows))
    gaps = np.concatenate([scores.logprobs for scores in ours.result]) - peer.result
    details = {"precision": spec.precision, "largest_difference": float(np.abs(gaps).max())}
    return row(len(choices), "questions", ours, peer, **details)


def _masked_row(tokenizer: Any, prompt: str, answer: str) -> tuple[list[int], list[int]]:
    """The whole sentence is tokenised first. After a typed `<mask>`, a stray space would appear."""
    row = tokenizer.encode(prompt.replace("<mask>", answer))
    start = len(tokenizer.encode(prompt.partition("<mask>")[0].rstrip())) - 1
    end = start + len(tokenizer.encode(answer, add_special_tokens=False))
    return [*row[:start], *[tokenizer.mask_token_id] * (end - start), *row[end:]], row[start:end]


def masked(options: Options) -> dict:
    spec = _spec("masked", "FacebookAI/xlm-roberta-base", options)
    network, tokenizer = _plain(transformers.AutoModelForMaskedLM, spec)

    def totals(prompts: list[str], answers: list[str]) -> list[float]:
        rows, hidden = zip(*map(partial(_masked_row, tokenizer), prompts, answers), strict=True)
        inputs = tokenizer.pad({"input_ids": list(rows)}, return_tensors="pt").to(network.device)
        masks = inputs["input_ids"] == tokenizer.mask_token_id
        logprobs = network(**inputs).logits[masks].float().log_softmax(-1)
        own = zip(logprobs.split(masks.sum(1).tolist()), hidden, strict=True)
        return [found[range(len(ids)), ids].sum().item() for found, ids in own]

    choices = [c for c in masked_sentences(60, options) if c.prompt.count("<mask>") == 1]
    return _scoring(options, spec, choices, totals)


def seq2seq(options: Options) -> dict:
    spec = _spec("seq2seq", "google/flan-t5-base", options)
    network, tokenizer = _plain(transformers.AutoModelForSeq2SeqLM, spec)

    def totals(prompts: list[str], answers: list[str]) -> list[float]:
        labels = _tensors(tokenizer, answers, add_special_tokens=False)
        logits = network(**_tensors(tokenizer, prompts), labels=labels["input_ids"]).logits
        logprobs = logits.float().log_softmax(-1).gather(2, labels["input_ids"][..., None])[..., 0]
        return (logprobs * labels["attention_mask"]).sum(1).tolist()

    choices = [
        Choice("Fill in the blank: " + choice.prompt.replace("<mask>", "_"), choice.options)
        for choice in masked_sentences(60, options)
    ]
    return _scoring(options, spec, choices, totals)


def features(options: Options) -> dict:
    spec = _spec("encoder", "facebook/bart-large-mnli", options)
    pairs = norm_pairs(128, options)

    def prepare(store: Store) -> Callable[[], Any]:
        states = PairStates(spec, store)
        states(pairs[:1].assign(norm_a="Hello"))
        return lambda: states(pairs)

    ours = options.from_empty_store(prepare)
    network, tokenizer = _plain(transformers.AutoModel, spec)

    def plainly(size: int) -> None:
        for batch in _by_length((pairs["norm_a"] + pairs["norm_b"]).str.len().tolist(), size):
            norms = (pairs[norm].iloc[batch].tolist() for norm in ("norm_a", "norm_b"))
            network(**_tensors(tokenizer, *norms), output_hidden_states=True, use_cache=False)

    peer = _peer(options, plainly, 16, len(pairs))
    return row(len(pairs), "pairs", ours, peer, precision=spec.precision)
