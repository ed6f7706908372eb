"""One epoch of flan-t5-small on SocNormNLI, against Seq2SeqTrainer with the authors' settings.

Both sides tokenise, load the weights, take steps of 256 rows and save a checkpoint. Grouping
the rows by length does not make the peer faster.
"""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import pandas as pd
import transformers

import crossnorm.entailment.trainer  # noqa: F401  (so that no side is timed importing torch)
from crossnorm.config.base import File
from crossnorm.config.datasets import PairsSource
from crossnorm.config.entailment import Training
from crossnorm.config.models import LocalSpec
from crossnorm.entailment.fine_tune import fine_tune
from crossnorm.entailment.prompts import questions, read_template, targets
from crossnorm.models.hub import model_folder
from crossnorm.sources.catalogue import public_file
from crossnorm.sources.fetch import fetch_public
from crossnorm.sources.pairs import read_pairs
from crossnorm.store import Store

MODEL = LocalSpec(kind="seq2seq", id="google/flan-t5-small")
PROMPT = File("bundled:entailment/flan.txt")
BATCH, MICRO_BATCH, RATE = 256, 2, 5e-5


def _ours(pairs: pd.DataFrame, folder: str) -> None:
    training = Training(epochs=1, batch_size=BATCH, learning_rate=RATE)
    fine_tune(pairs, MODEL, PROMPT, "explain", training, Store(folder))


def _peer(pairs: pd.DataFrame, folder: str) -> None:
    tokenizer = transformers.AutoTokenizer.from_pretrained(model_folder(MODEL))
    network = transformers.AutoModelForSeq2SeqLM.from_pretrained(model_folder(MODEL))
    texts = zip(questions(pairs, read_template(PROMPT)), targets(pairs, "explain"), strict=True)
    arguments = transformers.Seq2SeqTrainingArguments(
        output_dir=folder,
        num_train_epochs=1,
        learning_rate=RATE,
        per_device_train_batch_size=MICRO_BATCH,
        gradient_accumulation_steps=BATCH // MICRO_BATCH,
        bf16=transformers.utils.is_torch_bf16_gpu_available(),
        save_strategy="epoch",
        report_to="none",
        disable_tqdm=True,
    )
    transformers.Seq2SeqTrainer(
        model=network,
        args=arguments,
        train_dataset=[tokenizer(source, text_target=target) for source, target in texts],
        data_collator=transformers.DataCollatorForSeq2Seq(tokenizer, model=network),
    ).train()


def _rate(train: Callable[[pd.DataFrame, str], None], pairs: pd.DataFrame) -> tuple[float, float]:
    """Rows a second, by the clock and by CPU time."""
    with tempfile.TemporaryDirectory() as folder:
        clock, cpu = time.perf_counter(), time.process_time()
        train(pairs, folder)
        return len(pairs) / (time.perf_counter() - clock), len(pairs) / (time.process_time() - cpu)


def run(scale: float) -> list[dict]:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "train.json")
        fetch_public(public_file(None, "SocNormNLI/data/socnli_t5/socNLI_train.json"), file)
        pairs = read_pairs(PairsSource(format="socnormnli", files={"train": str(file)}))
    count = max(MICRO_BATCH, round(len(pairs) * scale))
    pairs = pairs.sample(count, replace=scale > 1, random_state=0)
    model_folder(MODEL)
    ours, ours_cpu = _rate(_ours, pairs)
    peer, peer_cpu = _rate(_peer, pairs)
    return [
        {
            "name": "train",
            "ours": ours,
            "peer": peer,
            "ratio": ours / peer,
            "unit": "rows/s",
            "rows": count,
            "cpu_time_ratio": ours_cpu / peer_cpu,
        }
    ]
