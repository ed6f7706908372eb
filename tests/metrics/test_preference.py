import pandas as pd
import pytest

from crossnorm.config.base import Source
from crossnorm.entailment.metrics.preference import export_sheet, tally_ratings


def predictions(style, wrong=0):
    ids = [str(i) for i in range(40)]
    labels = {"y_true": "Entailment", "y_pred": [""] * wrong + ["Entailment"] * (40 - wrong)}
    texts = {"norm_a": ids, "norm_b": "b", "expl_pred": [f"{style} {i}." for i in ids]}
    return pd.DataFrame({"ID": ids, **labels, **texts})


BOTH = [predictions("clear"), predictions("muddy", wrong=10)[::-1]]


def export(folder, systems=BOTH, seed=0):
    export_sheet(systems, 20, seed, folder / "sheet.xlsx", folder / "sheet.csv")
    return pd.read_csv(folder / "sheet.csv", keep_default_na=False)


def rate(sheet, path, ties=0):
    better = sheet["first"].str.startswith("clear").map({True: "First", False: "2"})
    sheet.assign(better=better.mask(sheet.index < ties, "tie"))[::-1].to_csv(path, index=False)
    return Source(file=str(path))


def test_the_sheet_is_blind_and_holds_only_correct_labels(tmp_path):
    sheet = export(tmp_path)
    assert len(sheet) == sheet["norm_a"].nunique() == 20 and sheet["norm_a"].min() >= 10
    assert 4 < sheet["first"].str.startswith("clear").sum() < 16
    assert not sheet["id"].equals(export(tmp_path, seed=1)["id"])
    assert export(tmp_path, [BOTH[0], predictions("muddy", wrong=40)]).empty


def test_ratings_give_shares_and_kappa(tmp_path):
    sheet = export(tmp_path)
    ratings = [rate(sheet, tmp_path / "a.csv", ties=4), rate(sheet, tmp_path / "b.csv", ties=6)]
    found = tally_ratings(BOTH, ("ours", "theirs"), ratings).set_index("preferred")
    assert found["share"].to_dict() == {"ours": 75, "theirs": 0, "(tie)": 25}
    assert found["fleiss_kappa"].iloc[0] == pytest.approx((0.9 - 0.625) / 0.375, abs=1e-3)
    assert found[["items", "raters"]].iloc[0].tolist() == [20, 2]


def test_ratings_of_other_texts_are_left_out(tmp_path, caplog):
    ratings = [rate(export(tmp_path), tmp_path / "a.csv")]
    assert tally_ratings([predictions("retrained"), BOTH[1]], ("ours", "theirs"), ratings).empty
    assert "left out 20 ratings" in caplog.text
