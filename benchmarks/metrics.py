"""BERTScore for the authors' five systems on the same references, against `bert_score.score`.

Both sides use the stand-in's encoder and layer, and both load it. The peer is also shown with its
model loaded only once.
"""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import bert_score
import numpy as np
import pandas as pd

from crossnorm.config.scoring import AUTHORS_SCORES, STAND_IN_SCORER
from crossnorm.entailment.metrics.explanations import score_pairs
from crossnorm.models.hub import model_folder
from crossnorm.sources.catalogue import public_file
from crossnorm.sources.fetch import fetch_public
from crossnorm.store import Store
from crossnorm.tables import read_table

BATCH_SIZES = (8, 16, 32, 64, 128)


def _systems(folder: Path, references: int) -> list[pd.DataFrame]:
    systems = []
    for file in AUTHORS_SCORES:
        fetch_public(public_file(None, file.name), folder / "scored.csv")
        rows = read_table(folder / "scored.csv", ["expl_pred", "expl_true"])[:references]
        systems.append(rows[rows["expl_pred"] != ""])  # the peer crashes on blank text
    return systems


def _timed(work: Callable[..., np.ndarray], *arguments: object) -> tuple[float, np.ndarray]:
    start = time.perf_counter()
    scores = work(*arguments)
    return time.perf_counter() - start, scores


def _each(score: Callable, systems: list[pd.DataFrame], options: dict) -> np.ndarray:
    sides = ((rows["expl_pred"].tolist(), rows["expl_true"].tolist()) for rows in systems)
    return np.concatenate([score(*texts, **options)[2].numpy() for texts in sides])


def run(scale: float) -> list[dict]:
    folder = str(model_folder(STAND_IN_SCORER.bertscore))
    model = {"model_type": folder, "num_layers": STAND_IN_SCORER.layer}
    with tempfile.TemporaryDirectory() as scratch:
        systems = _systems(Path(scratch), max(round(768 * scale), 1))
        loaded = bert_score.BERTScorer(**model)
        _each(loaded.score, [systems[0][:8]], {})  # so that neither side pays for warming up
        trials = {
            b: _timed(_each, loaded.score, systems[-1:], {"batch_size": b}) for b in BATCH_SIZES
        }
        best = {"batch_size": min(trials, key=lambda size: trials[size][0])}

        rows = pd.concat(systems)
        pairs = list(zip(rows["expl_true"], rows["expl_pred"], strict=True))
        ours, scores = _timed(score_pairs, pairs, STAND_IN_SCORER, Store(scratch))
    peer, expected = _timed(_each, bert_score.score, systems, model | best)
    once, _ = _timed(lambda: _each(bert_score.BERTScorer(**model).score, systems, best))

    # In a batch, the peer's padding lifts negative similarities to 0. Its unpadded score decides.
    found = scores["bertscore"].to_numpy()
    padded = np.abs(found - expected) > 1e-4
    if padded.any():
        expected[padded] = _each(loaded.score, [rows[padded]], {"batch_size": 1})
    difference = float(np.abs(found - expected).max())
    if not difference <= 1e-4:
        raise AssertionError(f"The scores differ from bert-score's by up to {difference}.")
    return [
        {
            "name": "metrics",
            "ours": len(pairs) / ours,
            "peer": len(pairs) / peer,
            "ratio": peer / ours,
            "unit": "pairs/s",
            "peer_batch_size": best["batch_size"],
            "peer_loaded_once": len(pairs) / once,
            "largest_difference": difference,
            "pairs_moved_by_peer_padding": int(padded.sum()),
        }
    ]
