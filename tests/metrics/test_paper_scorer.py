"""What happens under `scorer: paper`, with its gigabytes of weights replaced by known scores."""

import pandas as pd
import pytest

from crossnorm.config.base import Source
from crossnorm.config.scoring import Scorer, Scoring
from crossnorm.entailment.metrics import explanations
from crossnorm.entailment.metrics.scorer_check import check_scorer
from crossnorm.errors import UserError

# A job gets its settings as JSON.
PAPER = Scorer.model_validate_json(Scoring(scorer="paper").explanation_scorer.model_dump_json())
ROWS = pd.DataFrame(
    {"ID": ["4", "12"], "y_true": "Entailment", "expl_true": "a", "expl_pred": ["b", "c"]}
).assign(bertscore=[0.7, 0.5], bleurt=[0.6, 0.3], expl_score=[0.65, 0.4])


def install(monkeypatch, shift):
    def scores(metric, *_):
        return (ROWS[metric] + (shift if metric == "bleurt" else 0)).tolist()

    monkeypatch.setattr(explanations, "_kept", scores)


def test_only_the_papers_scorer_replaces_a_files_own_scores(monkeypatch):
    install(monkeypatch, 0.1)
    rows = explanations.score_explanations([ROWS], ["one"], PAPER, "paper")
    assert rows["expl_score"].tolist() == pytest.approx([0.7, 0.45])
    assert rows["stand_in_score"].isna().all()

    other = PAPER.model_copy(update={"layer": 17})
    rows = explanations.score_explanations([ROWS], ["one"], other, "paper")
    assert rows["expl_score"].tolist() == [0.65, 0.4]
    assert rows["stand_in_score"].tolist() == pytest.approx([0.7, 0.45])


def test_the_check_fails_when_a_part_differs(monkeypatch, tmp_path):
    ROWS.to_csv(tmp_path / "scored.csv", index=False)
    released = [Source(file=str(tmp_path / "scored.csv"))]
    install(monkeypatch, 0.002)
    assert check_scorer(released, PAPER)["mean_difference"].tolist() == [0, 0.002, 0.001]
    install(monkeypatch, 0.008)
    with pytest.raises(UserError, match="differ from the authors'"):
        check_scorer(released, PAPER)
