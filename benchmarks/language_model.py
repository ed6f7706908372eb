"""What the language model benchmarks share: the model, the prompts and the clock."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from typing import Any

import pandas as pd
import torch
import transformers
import yaml

from crossnorm.models import Decoding, Model, Prompt, load_model
from crossnorm.models.device import pick_device
from crossnorm.store import Store
from crossnorm.workflow import SNAKEFILE

SPEC = {"kind": "causal", "id": "HuggingFaceTB/SmolLM2-135M-Instruct"}


@contextmanager
def our_model() -> Iterator[Model]:
    """With an empty store, and its weights loaded, as the peer's are."""
    with tempfile.TemporaryDirectory() as folder:
        model = load_model(SPEC, Store(folder))
        model.generate(["Hello"], Decoding(max_new_tokens=2))
        yield model


@cache
def peer_model() -> tuple[Any, Any]:
    network = transformers.AutoModelForCausalLM.from_pretrained(SPEC["id"], dtype=torch.float32)
    tokenizer = transformers.AutoTokenizer.from_pretrained(SPEC["id"], padding_side="left")
    network.to(pick_device()).generate(
        **tokenizer("Hello", return_tensors="pt").to(network.device), max_new_tokens=2
    )
    return network, tokenizer


def harness(batch_size: int) -> Any:
    from lm_eval.models.huggingface import HFLM

    network, tokenizer = peer_model()
    return HFLM(network, tokenizer=tokenizer, batch_size=batch_size)


def chat_text(prompt: Prompt) -> str:
    text = peer_model()[1].apply_chat_template(
        prompt.messages(), add_generation_prompt=True, tokenize=False
    )
    return text + prompt.reply_start


def generate_in_batches(texts: Sequence[str], batch_size: int, tokens: int) -> list[str]:
    """transformers' own `generate`, on batches of like length."""
    network, tokenizer = peer_model()
    order = sorted(range(len(texts)), key=lambda index: len(tokenizer.encode(texts[index])))
    replies = {}
    for start in range(0, len(order), batch_size):
        batch = order[start : start + batch_size]
        inputs = tokenizer([texts[index] for index in batch], padding=True, return_tensors="pt")
        output = network.generate(**inputs.to(network.device), max_new_tokens=tokens)
        new = output[:, inputs["input_ids"].shape[1] :]
        replies.update(
            zip(batch, tokenizer.batch_decode(new, skip_special_tokens=True), strict=True)
        )
    return [replies[index].strip() for index in range(len(texts))]


def probe_prompts(**probes: Any) -> pd.DataFrame:
    """The prompts that the workflow writes from the released items, under these settings."""
    config = {"study": "b", "models": {"m": SPEC}, "probes": {"models": ["m"], **probes}}
    target = "results/b/work/probes/prompts/m.parquet"
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "workflow_config.yaml").write_text(yaml.safe_dump(config))
        command = [sys.executable, "-m", "snakemake", target, "-s", SNAKEFILE, "--cores", "all"]
        subprocess.run([*command, "--quiet", "all"], cwd=folder, check=True)
        return pd.read_parquet(Path(folder, target))


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def at_best_batch_size(work: Callable[[int], Any], size: int) -> tuple[float, Any, int]:
    """The peer's time, result and batch size, once half and twice that size have proved slower."""
    runs: dict[int, tuple[float, Any]] = {}
    while untried := [n for n in (size, size * 2, size // 2) if 0 < n <= 256 and n not in runs]:
        runs[untried[0]] = timed(partial(work, untried[0]))
        print(f"  peer at batch size {untried[0]}: {runs[untried[0]][0]:.1f} s", flush=True)
        # A gain under 3% is noise, and would only lead on to more sizes.
        if runs[untried[0]][0] < 0.97 * runs[size][0]:
            size = untried[0]
    size = min(runs, key=lambda n: runs[n][0])
    return *runs[size], size


def row(name: str, prompts: int, ours: float, peer: float, **details: Any) -> dict:
    rates = {"ours": prompts / ours, "peer": prompts / peer, "ratio": peer / ours}
    return {"name": name, **rates, "unit": "prompts/s", "prompts": prompts, **details}
