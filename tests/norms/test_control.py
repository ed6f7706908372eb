"""The control: pairs within each culture, formed and labelled as those between cultures are."""

import json
import re

import numpy as np
import pytest
from norms.stages import corpus, run_stages

from crossnorm.core.fingerprint import digest
from crossnorm.models import load_model

TOPICS = 12


def embed(text):
    """`t3 v1` is version 1 of topic 3. A topic's versions lie at a cosine of 0.7 to each other."""
    vector = np.zeros(TOPICS * 8)
    if found := re.search(r"t(\d+) v(\d)", text):
        topic, version = map(int, found.groups())
        vector[[topic * 8 + 7, topic * 8 + version]] = np.sqrt([0.7, 0.3])
    return list(vector) if found else [1.0] * len(vector)


def labeller(prompt):
    """Copies an answer as its norm, and finds a contradiction between "good" and "wrong"."""
    if prompt.startswith("Question"):
        return "- " + prompt.partition("Answer: ")[2]
    if prompt.startswith("Situation 1"):
        return "no" if "v5" in prompt else "yes"
    own, first_candidate = re.findall("good|wrong", prompt)[:2]
    label = "Entailment" if own == first_candidate else "Contradiction"
    return f"Most relevant: 1\nRelation: {label}\nExplanation: Group A and Group B, as they say."


@pytest.fixture
def run(tmp_path, server, store):
    server.reply, server.embed = labeller, embed
    model = load_model(server.spec, store)

    def run(*cultures, **settings):
        names = ["US", "Kenyan", "Thai"]
        first, *others = map(lambda name, rows: corpus(tmp_path, name, rows), names, cultures)
        return run_stages(tmp_path, first, others, encoder=model, model=model, **settings)

    return run


def people(versions, stance, kind="norm", count=2):
    """`count` people's views on each version of each topic."""
    text = "situation" if kind == "norm" else "question"
    return [
        {text: f"t{t} v{v}", kind: f"It is {stance(t, v)} to do thing {t}-{v}, says {person}."}
        | {"votes": -person, "theme": f"theme {t % 2}"}
        for t in range(TOPICS)
        for v in versions
        for person in range(count)
    ]


def rates(relations):
    kinds = relations.culture_a + "-" + relations.culture_b
    return (relations.label == "Contradiction").groupby(kinds).mean().to_dict()


def test_loose_matching_is_as_loose_within_a_culture(run):
    # People agree on each version, and the versions differ in both cultures alike.
    random = np.random.default_rng(0)
    stances = random.choice(["good", "wrong"], (TOPICS, 4))
    first, second = (people(own, lambda t, v: stances[t, v]) for own in ([0, 1], [2, 3]))
    tables = run(first, second, align={"model": "e", "threshold": 0.65, "margin": None})
    assert tables.control[["matches", "controlled", "used"]].values.tolist() == [[24, 24, True]]
    assert set(tables.links.cosine) == {0.7}
    assert all(0.25 <= rate <= 0.75 for rate in rates(tables.relations).values())


def test_loose_matches_with_no_like_mirror_have_no_control_and_the_old_prompts(run, server):
    first, second = people([0], lambda *_: "good"), people([1], lambda *_: "wrong", "answer")
    tables = run(first, second)
    assert not tables.control.used[0]
    assert "Only 0 of their 12 matches" in tables.control.reason[0]
    assert set(tables.relations.comparison) == {"between"}
    assert all(answer.endswith("says 0.") for answer in tables.answers.answer)
    assert "US norm: " in server.prompts[-1]
    assert tables.left_out[["reason", "rows"]].values.tolist() == [["not the best answer", 12]]


def test_three_cultures_are_compared_in_twos_by_a_labeller_that_is_not_told_them(run, server):
    tables = run(
        people([0], lambda *_: "good"),
        people([0], lambda *_: "good", "answer", count=4),
        people([0], lambda *_: "wrong", "answer"),
    )
    relations = tables.relations
    assert rates(relations) == {
        **{"US-Kenyan": 0, "US-Thai": 1, "Kenyan-Thai": 1},
        **{"US-US": 0, "Kenyan-Kenyan": 0, "Thai-Thai": 0},
    }
    assert relations.id.is_unique
    assert relations.controlled.all()
    assert (relations.source_a != relations.source_b).all()
    assert set(relations.query("culture_a == culture_b == 'Thai'").versus) == {"US", "Kenyan"}
    assert set(relations.answer.str[-2:]) == {"", "0.", "1.", "2."}
    assert (relations.a_theme == relations.b_theme).all()
    labelling = [body for body in server.requests if "Most relevant" in json.dumps(body)]
    assert labelling
    assert not re.search("US|Kenyan|Thai", json.dumps(labelling))
    assert {"US and Thai, as they say.", "first and second, as they say."} < {
        *relations.explanation
    }


def test_turning_the_control_on_keeps_the_ids_that_sheets_hold(run):
    cultures = people([0], lambda *_: "good"), people([0], lambda *_: "wrong", "answer")
    without, controlled = run(*cultures, control=None), run(*cultures)
    assert "`norms.control` is off" in without.control.reason[0]
    assert len(without.relations) == 24
    assert set(without.relations.id) < set(controlled.relations.id)


def test_a_norm_that_two_people_gave_can_meet_itself(run):
    same = [{"situation": f"t{t} v0", "norm": f"It is good to do {t}."} for t in range(TOPICS)]
    assert rates(run(same * 2, same * 2).relations) == {
        "US-Kenyan": 0,
        "US-US": 0,
        "Kenyan-Kenyan": 0,
    }
    assert not run(same, same * 2).control.used[0]


@pytest.mark.parametrize("seed", range(3))
def test_more_tries_only_add_verified_matches_and_use_no_text_twice(run, server, seed):
    def passes(*texts):
        return int(digest([seed, *texts]), 16) % 2 == 0

    def judge(prompt):
        if not prompt.startswith("Situation 1"):
            return labeller(prompt)
        return "yes" if passes(*re.findall(r"t\d+ v\d", prompt)) else "no"

    server.reply = judge
    first, second = (people(own, lambda *_: "good") for own in ([0, 1], [2, 3, 4]))
    align = {"model": "e", "threshold": 0.65, "margin": None}
    once, thrice = (
        run(first, second, align=align | {"verify": {"model": "m", "tries": n}}, control=None)
        for n in (1, 3)
    )
    assert set(once.pairs.pair_id) < set(thrice.pairs.pair_id)
    assert thrice.pairs.situation.is_unique and thrice.pairs.question.is_unique
    assert all(map(passes, thrice.pairs.situation, thrice.pairs.question))
    assert not any(map(passes, thrice.rejected.situation, thrice.rejected.question))
    assert thrice.rejected.pair_id.is_unique and set(thrice.pairs.cosine) == {0.7}


def test_mirrors_must_pass_the_verifier_as_matches_do(run):
    align = {"model": "e", "threshold": 0.65, "margin": None, "verify": "m"}
    first, second = (people(own, lambda *_: "good") for own in ([0, 1], [2, 3, 5]))
    tables = run(first, second, align=align)
    assert tables.rejected.question.str.endswith("v5").all()
    assert len(tables.pairs) + len(tables.rejected) == 24
    assert len(tables.rejected)
    assert tables.control.used[0]
    assert not (tables.links.text_a + tables.links.text_b).str.contains("v5").any()
