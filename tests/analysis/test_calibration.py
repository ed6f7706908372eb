"""False and true findings on SocNormNLI. With -s, the rates are printed."""

import numpy as np
import pytest

from crossnorm.analysis.regression import regress, with_outcomes
from crossnorm.analysis.topics import fit_topics
from crossnorm.config.analysis import Analysis
from crossnorm.config.datasets import PairsSource
from crossnorm.sources.pairs import read_pairs


@pytest.fixture(scope="module")
def released(data):
    names = {"train": "train", "validation": "val", "test": "test"}
    files = {s: f"{data}/SocNormNLI/data/socnli_t5/socNLI_{name}.json" for s, name in names.items()}
    pairs, default = read_pairs(PairsSource(format="socnormnli", files=files)), Analysis()
    topics = fit_topics(
        pairs, ["norm_a"], default.topics, [default.seed], default.iterations, default.stop_words
    )
    shares = topics.shares.pivot(index="document", columns="topic", values="share")
    return with_outcomes(pairs, default.include_no_relation), shares


def shuffled(shares, rng):
    return shares.set_axis(rng.permutation(shares.index))


@pytest.mark.parametrize(
    ("shuffles", "most"), [(20, 0.15), pytest.param(1000, 0.07, marks=pytest.mark.slow)]
)
def test_shuffled_topics_are_seldom_a_finding(released, shuffles, most):
    (pairs, shares), rng = released, np.random.default_rng(0)
    fits = [regress(pairs, {"norm_a": shuffled(shares, rng)}) for _ in range(shuffles)]
    ours = np.mean([fit["finding"].any() for fit in fits])
    papers = np.mean([(fit["paper_p"] < 0.05).any() for fit in fits])
    print(f"\n{shuffles} shuffles with a finding: default {ours:.1%}, paper's method {papers:.1%}")
    assert ours <= most
    assert papers > 0.5


@pytest.mark.parametrize("studies", [10, pytest.param(100, marks=pytest.mark.slow)])
def test_a_planted_effect_is_found(released, studies):
    """A pair that does not contradict starts to, with a chance of 0.6 times one topic's share."""
    (pairs, shares), rng = released, np.random.default_rng(0)
    found = []
    for study in range(studies):
        topic, table = study % shares.shape[1], shuffled(shares, rng)
        turned = rng.random(len(pairs)) < 0.6 * pairs["norm_a"].map(table[topic])
        planted = pairs.assign(contradiction=pairs["contradiction"] | (turned & pairs["analysed"]))
        found.append(regress(planted, {"norm_a": table}).loc[topic, ["finding", "effect"]].tolist())
    power, effect = np.mean(found, axis=0)
    print(f"\nA planted effect of {effect:.2f} was found in {power:.0%} of {studies} studies")
    assert power >= 0.8
