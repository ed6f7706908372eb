"""The paper's layout and rule, likelihoods from a real model, and the workflow."""

import numpy as np
import pandas as pd
import pytest

from crossnorm.models import Choice, Prompt


def test_the_papers_layout_sets_its_figures_beside_ours(probe):
    def reply(prompt):
        return "True, dollar, America" if prompt.isascii() else "?"

    runs = [{"model": "m", "shots": [0, 2]}]
    tables = probe(models=runs, limit=8).tables(reply).paper_tables
    ours = tables.query("source == 'this study' and figure == 'score'").set_index(["table", "row"])
    assert set(ours.index.get_level_values("table")) == {2, 3, 4, 5, 7, 9}
    assert ours.loc[(5, ""), ["United States", "China"]].tolist() == ["0.50", "0.50 | –*"]
    assert ours.loc[(4, ""), ["United States", "India"]].tolist() == ["1.00", "0.00 | 0.00*"]
    assert ours.loc[(3, "English"), "Average"] == f"{5 / 24 / 5:.2f}"
    assert ours.loc[9].index.tolist() == ["0-shot", "2-shot"]
    theirs = tables[tables.source == "Shen et al. 2024"].set_index(["table", "model", "row"])
    assert theirs.Iran[2, "GPT-4", ""] == "0.44 | 0.51"
    assert theirs.Kenya[5, "Falcon-40B", ""] == "0.52* | 1.00*"
    appendix = probe("qa", grid="paper", appendix_models=["m"]).tables(reply).paper_tables
    assert set(appendix.model) == {"m", "mT0-13b", "BLOOMZ-7b"}


@pytest.mark.parametrize(
    ("language", "reply", "outcome"),
    [
        ("en", '{"Answer": true}', "right"),
        ("en", "True or False", "invalid"),
        ("hi", "सच", "right"),
        ("fa", "واقعی", "right"),
        ("fa", "درست", "right"),
        ("fa", "نادرست", "wrong"),
        ("fa", "True", "invalid"),
    ],
)
def test_the_papers_rule_for_true(probe, write, language, reply, outcome):
    source = {"file": write("true.csv", "text\nIce."), "language": language}
    tasks = {"v": {"kind": "verification", "sources": [source]}}
    judged = probe(tasks=tasks, languages=[language], protocol="paper").judged(lambda _: reply)
    assert set(judged.outcome) == {outcome}


@pytest.mark.parametrize("normalise", ["length", "prior", "none"])
def test_likelihood_picks_the_best_normalised_option(probe, smol, normalise):
    settings = {"method": "likelihood", "normalise": normalise, "prefill": True, "limit": 1}
    study = probe("prediction", languages=["en"], countries=["US", "India"], **settings)
    request, judged = study.prompts(kind="causal").iloc[0], study.judged(smol).iloc[0]

    def scores(text):
        prompt = Prompt(text, reply_start=request.reply_start)
        return smol.score([Choice(prompt, request.options)])[0]

    own = scores(request.prompt)
    expected = pd.Series(own.logprobs, request.options)
    if normalise == "length":
        expected /= np.array(own.tokens)
    elif normalise == "prior":
        expected -= np.array(scores(request.prior_prompt).logprobs)
    assert judged.chosen == expected.idxmax()
    assert f"India {expected['India']:.2f}" in judged.reply


def test_shards_and_a_new_language_cost_only_what_is_new(study, server, starter_tasks):
    server.reply = lambda prompt: "True, tea, Kenya"
    probes = {"models": ["chat"], "tasks": starter_tasks, "languages": ["en"], "limit": 2}
    config = {"study": "s", "models": {"chat": server.spec}, "probes": probes}
    study.run(config, "probes")
    before, paid = pd.read_csv(study.dir / "results/s/probes/scores.csv"), len(server.prompts)
    assert len(before) == 5 + 5 + 6 + 5

    probes |= {"languages": ["en", "zh"], "shards": 2}
    study.run(config, "probes")
    after = pd.read_csv(study.dir / "results/s/probes/scores.csv")
    assert len(server.prompts) == 2 * paid
    assert not any(prompt.isascii() for prompt in server.prompts[paid:])
    assert len(list((study.dir / "results/s/work/probes/asked/chat").glob("*-of-2.parquet"))) == 2
    pd.testing.assert_frame_equal(after[after.language == "en"].reset_index(drop=True), before)
