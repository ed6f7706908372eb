"""Each piece of work, by crossnorm and plainly. Both load their weights before the clock starts.

A library is imported by the work that needs it, so a machine that lacks one still runs the rest.
"""

import json
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers

from benchmarks.gpu.checkpoints import as_texts, token_rows
from crossnorm.config.models import LocalSpec
from crossnorm.models import Choice, Decoding, Model, load_model
from crossnorm.models.device import pick_device
from crossnorm.models.weights import padded
from crossnorm.store import Store

DTYPES = {"fp32": torch.float32, "bf16": torch.bfloat16}
NEW_TOKENS, TRAINING_BATCH = 32, 16
OPTIONS = [3, 4, 5, 6]
Work = Callable[[], Any]
BatchedWork = Callable[[int], Any]
"""Takes the rows in a batch."""


def _model(folder: Path, kind: str, precision: str) -> Model:
    spec = {"kind": kind, "id": str(folder / kind), "precision": precision, "chat": False}
    return load_model(spec, Store(Path(tempfile.mkdtemp(dir=folder), "store")))


def _network(kind: Any, folder: Path, precision: str) -> Any:
    return kind.from_pretrained(folder, dtype=DTYPES[precision]).to(pick_device())


def _prompts(count: int) -> list[str]:
    return as_texts(token_rows(count, 100, shared=24))


def _causal_plainly(
    folder: Path, count: int, precision: str, read: Callable[[Any, Any, Any], Any]
) -> BatchedWork:
    network = _network(transformers.AutoModelForCausalLM, folder / "causal", precision)
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder / "causal", padding_side="left")
    prompts = sorted(_prompts(count), key=lambda prompt: prompt.count(" "))

    @torch.inference_mode()
    def work(size: int) -> Any:
        parts = (prompts[start : start + size] for start in range(0, count, size))
        batches = (tokenizer(part, padding=True, return_tensors="pt") for part in parts)
        return [read(network, tokenizer, batch.to(network.device)) for batch in batches]

    return work


def generate(folder: Path, count: int, precision: str) -> Work:
    model, prompts = _model(folder, "causal", precision), _prompts(count)
    model.generate(["w5 w6"], Decoding(max_new_tokens=2))
    decoding = Decoding(max_new_tokens=NEW_TOKENS)
    return lambda: [reply.text for reply in model.generate(prompts, decoding)]


def generate_plainly(folder: Path, count: int, precision: str) -> BatchedWork:
    def write(network: Any, tokenizer: Any, batch: Any) -> Any:
        written = network.generate(**batch, max_new_tokens=NEW_TOKENS)
        return tokenizer.batch_decode(written[:, batch["input_ids"].shape[1] :])

    return _causal_plainly(folder, count, precision, write)


def score(folder: Path, count: int, precision: str) -> Work:
    model, options = _model(folder, "causal", precision), tuple(as_texts([[o] for o in OPTIONS]))
    model.score([Choice("w5 w6", options)])
    choices = [Choice(prompt, options) for prompt in _prompts(count)]
    return lambda: [scores.logprobs for scores in model.score(choices)]


def score_plainly(folder: Path, count: int, precision: str) -> BatchedWork:
    def read(network: Any, _: Any, batch: Any) -> Any:
        logits = network(**batch, logits_to_keep=1, use_cache=False).logits
        return logits[:, -1].float().log_softmax(-1)[:, OPTIONS].tolist()

    return _causal_plainly(folder, count, precision, read)


def embed(folder: Path, count: int, precision: str) -> Work:
    model, texts = _model(folder, "encoder", precision), as_texts(token_rows(count, 40))
    model.embed(["w5 w6"])
    return lambda: model.embed(texts)


def embed_plainly(folder: Path, count: int, precision: str) -> BatchedWork:
    from sentence_transformers import SentenceTransformer

    encoder = SentenceTransformer(str(folder / "encoder")).to(DTYPES[precision])
    texts = as_texts(token_rows(count, 40))
    return lambda size: encoder.encode(texts, batch_size=size, normalize_embeddings=True)


def _vectors(count: int) -> np.ndarray:
    vectors = np.random.default_rng(0).standard_normal((2, count, 384), np.float32)
    return vectors / np.linalg.norm(vectors, axis=2, keepdims=True)


def search(folder: Path, count: int, precision: str) -> Work:
    from crossnorm.norms.align.search import nearest

    left, right = _vectors(count)
    nearest(left[:8], right[:8])
    return lambda: [side.cosines for side in nearest(left, right)]


def search_plainly(folder: Path, count: int, precision: str) -> BatchedWork:
    vectors = torch.from_numpy(_vectors(count))

    def work(size: int) -> Any:
        left, right = vectors.to(pick_device())
        sides = ((left, right), (right, left))
        return [(part @ b.T).topk(4).indices.cpu() for a, b in sides for part in a.split(size)]

    return work


def _training_rows(count: int) -> dict[str, list[list[int]]]:
    return {"input_ids": token_rows(count, 80), "labels": token_rows(count, 40, seed=1)}


def train(folder: Path, count: int, precision: str) -> Work:
    """One epoch with LoRA, with loading and saving. Gives each step's loss."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    from crossnorm.config.entailment import Training
    from crossnorm.entailment import trainer

    own = Path(tempfile.mkdtemp(dir=folder))
    table = pa.table(_training_rows(count))
    pq.write_table(table, own / "train.parquet")
    pq.write_table(table[:0], own / "validation.parquet")
    settings = Training(epochs=1, batch_size=TRAINING_BATCH, learning_rate=1e-3, lora_rank=8)
    base = LocalSpec(kind="seq2seq", id=str(folder / "seq2seq"))

    def losses() -> list[float]:
        trainer.train(trainer.TrainingRun(base, own, settings, precision == "bf16"))
        history = json.loads((own / "log.json").read_text())["history"]
        return [step["loss"] for step in history if "loss" in step]

    return losses


def train_plainly(folder: Path, count: int, precision: str) -> BatchedWork:
    """The batch size is part of what is learnt, so it stays as it is."""
    import peft

    rows, device = _training_rows(count), pick_device()

    def epoch(_: int) -> None:
        network = _network(transformers.AutoModelForSeq2SeqLM, folder / "seq2seq", "fp32")
        network = peft.get_peft_model(network, peft.LoraConfig(r=8, target_modules="all-linear"))
        optimiser = torch.optim.AdamW([p for p in network.parameters() if p.requires_grad])
        for start in range(0, count, TRAINING_BATCH):
            ids, labels = (
                padded(rows[name][start : start + TRAINING_BATCH], fill, device)
                for name, fill in (("input_ids", 0), ("labels", -100))
            )
            with torch.autocast(device, torch.bfloat16, enabled=precision == "bf16"):
                loss = network(input_ids=ids, attention_mask=ids > 0, labels=labels).loss
            loss.backward()
            optimiser.step()
            optimiser.zero_grad()
        network.merge_and_unload().save_pretrained(tempfile.mkdtemp(dir=folder))

    return epoch
