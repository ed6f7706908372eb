"""The command and the rules, with a real encoder."""

import csv

import numpy as np
import pandas as pd
import pytest

from crossnorm import load_model
from crossnorm.cli import main
from crossnorm.config.align import Verify
from crossnorm.norms.align.languages import check_languages
from crossnorm.norms.align.verify import verify_matches
from crossnorm.resources import resource


def align(folder, left, right, *options):
    for name, lines in (("left.txt", left), ("right.txt", right)):
        (folder / name).write_text("\r\n".join(lines), encoding="utf-8-sig")
    files = [str(folder / name) for name in ("left.txt", "right.txt", "pairs.csv", "store")]
    return main(["align", *files[:2], "--out", files[2], "--store", files[3], *options])


def test_command_pairs_translations_and_leaves_the_rest(tmp_path):
    left = ["I am very hungry.", "", "The train is late.", "My cat is black.", "I am very hungry."]
    assert align(tmp_path, left, ["火车晚点了。", "他在银行工作。", "我很饿。"]) == 0
    pairs = pd.read_csv(tmp_path / "pairs.csv")
    assert list(pairs) == ["left", "right", "cosine"]
    assert sorted(zip(pairs.left, pairs.right, strict=True)) == [
        ("I am very hungry.", "我很饿。"),
        ("The train is late.", "火车晚点了。"),
    ]


@pytest.mark.parametrize(
    ("left", "options", "message"),
    [([" "], [], "left.txt holds no sentence"), (["a"], ["--threshold", "89.5"], "--threshold")],
)
def test_command_explains_bad_input(tmp_path, capsys, left, options, message):
    assert align(tmp_path, left, ["b"], *options) == 1
    assert message in capsys.readouterr().err


def test_an_encoder_that_does_not_know_a_language_is_noticed(minilm, caplog):
    table = check_languages(minilm, {"US": "English", "Kenyan": "sw", "Brazilian": "Portuguese"})
    assert table[["language", "known"]].values.tolist() == [
        ["Swahili", False],
        ["Portuguese", True],
    ]
    assert "does not seem to know Swahili" in caplog.text
    assert "Portuguese" not in caplog.text


def test_an_encoder_verifies_by_its_own_cosine(minilm):
    situations, questions = ["being late", "being late"], ["llegar tarde", "comprar un gato"]
    scores = verify_matches(situations, questions, minilm, Verify(model="m"))
    assert scores[0] > 0.8 > 0.3 > scores[1]


@pytest.mark.parametrize("name", ["verify", "verify_titles"])
def test_a_judge_is_shown_both_texts_by_each_bundled_prompt(server, store, name):
    server.reply = lambda prompt: "yes" if "being late" in prompt and "tarde" in prompt else "no"
    settings = Verify(model="m", prompt=f"bundled:prompts/{name}.yaml")
    situations, questions = ["being late", "being late"], ["llegar tarde", "comprar un gato"]
    scores = verify_matches(situations, questions, load_model(server.spec, store), settings)
    assert scores.tolist() == [1, 0]


@pytest.mark.slow
def test_f1_on_tatoeba(data, tmp_path):
    """400 true pairs among 300 unmatched sentences a side, in 20 draws."""
    table = pd.read_csv(data / "samples/tatoeba_cmn_eng.tsv", sep="\t", quoting=csv.QUOTE_NONE)
    scores = []
    for seed in range(100, 120):
        drawn = table.sample(frac=1, random_state=seed)
        assert align(tmp_path, drawn.eng[:700], [*drawn.cmn[:400], *drawn.cmn[700:]]) == 0
        pairs = pd.read_csv(tmp_path / "pairs.csv")
        correct = pairs.merge(drawn[:400], left_on=["left", "right"], right_on=["eng", "cmn"])
        scores.append(2 * len(correct) / (len(pairs) + 400))
    print(f"F1: mean {np.mean(scores):.3f}, from {min(scores):.3f} to {max(scores):.3f}")
    assert min(scores) >= 0.9


def test_shards_row_order_and_a_new_threshold(study, minilm):
    questions = pd.read_csv(resource("starter/questions.csv"))
    questions[["question"]].to_csv(study.dir / "questions.csv", index=False)

    def run(**align):
        norms = {
            "situations": {"file": "bundled:starter/situations.csv", "culture": "US"},
            "questions": {"file": "questions.csv", "culture": "Chinese", "language": "Chinese"},
            "align": {"model": "encoder", **align},
            "extract": {"model": "writer"},
            "relate": {"model": "writer"},
        }
        models = {
            "encoder": {"kind": "encoder", "id": minilm.spec.id},
            "writer": {"kind": "causal", "id": "never/loaded"},
        }
        done = study.run(
            {"study": "s", "models": models, "norms": norms}, "results/s/norms/pairs.csv"
        )
        return pd.read_csv(study.dir / "results/s/norms/pairs.csv"), done.stdout + done.stderr

    pairs, _ = run(threshold=0.5)
    assert len(pairs) >= 30
    late = pairs.set_index("situation").question["being late for a date with my girlfriend"]
    assert "迟到" in late

    strict, log = run(threshold=0.8)
    pd.testing.assert_frame_equal(strict, pairs[pairs.cosine >= 0.8])
    assert "rule align_situations" in log
    assert "rule embed_shard" not in log
    assert "rule find_neighbours" not in log

    questions[["question"]][::-1].to_csv(study.dir / "questions.csv", index=False)
    pd.testing.assert_frame_equal(run(threshold=0.5, shards=3)[0], pairs)
