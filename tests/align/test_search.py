"""The search agrees with FAISS, and matching keeps its promises."""

import faiss
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from threadpoolctl import threadpool_limits

from crossnorm.config.align import Matching
from crossnorm.errors import UserError
from crossnorm.norms.align import search
from crossnorm.norms.align.matching import align_texts


def unit(vectors):
    vectors = np.asarray(vectors, np.float32)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def sides(seed, left, right, width=8):
    random = np.random.default_rng(seed)
    return unit(random.normal(size=(left, width))), unit(random.normal(size=(right, width)))


def aligned(left, right, **given):
    """Pairs of names, from a mapping of names to vectors for each side."""
    vectors = left | right
    pairs = align_texts(
        left, right, lambda texts: unit([vectors[t] for t in texts]), Matching(**given)
    )
    return list(zip(pairs.left, pairs.right, strict=True))


def named(prefix, vectors):
    return {f"{prefix}{row}": vector for row, vector in enumerate(vectors)}


@settings(max_examples=25)
@given(st.integers(0, 999), st.integers(1, 40), st.integers(1, 40), st.integers(3, 50))
def test_neighbours_equal_faiss_at_any_block_size(seed, left_rows, right_rows, block):
    left, right = sides(seed, left_rows, right_rows)
    with pytest.MonkeyPatch.context() as patch, threadpool_limits(2, "blas"):
        patch.setattr(search, "BLOCK", block)
        found = search.nearest(left, right)
    for ours, (queries, base) in zip(found, [(left, right), (right, left)], strict=True):
        cosines, ids = faiss.knn(queries, base, search.NEIGHBOURS, faiss.METRIC_INNER_PRODUCT)
        assert (ours.ids == ids).all()
        assert ours.cosines[ids >= 0] == pytest.approx(cosines[ids >= 0], abs=1e-6)


@pytest.mark.parametrize("sizes", [(3, 30), (50, 41), (1, 1)])
def test_the_search_for_gpus_finds_what_the_other_does(sizes, monkeypatch):
    """Without a GPU, the same code runs on the CPU."""
    left, right = sides(0, *sizes)
    search_with_torch, device = search._search_with_torch, search.pick_device()
    monkeypatch.setattr(search, "visible_gpus", list)
    expected = search.nearest(left, right)
    monkeypatch.setattr(search, "GPU_COSINES", 100)
    monkeypatch.setattr(search, "visible_gpus", lambda: ["0"])
    monkeypatch.setattr(search, "pick_device", lambda: "cuda")
    monkeypatch.setattr(search, "_search_with_torch", lambda *a: search_with_torch(*a[:3], device))
    monkeypatch.delattr(search, "_compare")
    for found, wanted in zip(search.nearest(left, right), expected, strict=True):
        assert (found.ids == wanted.ids).all()
        assert found.cosines == pytest.approx(wanted.cosines, abs=1e-6)


def test_approximate_search_finds_close_pairs_in_a_part_of_the_work(monkeypatch):
    monkeypatch.setattr(search, "TRIAL_ROWS", 150)
    noise, right = sides(0, 300, 10_000, width=16)
    left = unit(right[:300] + 0.3 * noise)
    work = sum(len(rows) * len(columns) for rows, columns in search._nearby_blocks(left, right))
    assert work < 0.4 * 300 * 10_000
    forward, _ = search.nearest(left, right, approximate=True)
    assert (forward.ids == search.nearest(left, right)[0].ids).mean() >= 0.98
    assert search.nearest(left[:1], right[:1], approximate=True)[0].ids.tolist() == [
        [0, -1, -1, -1]
    ]


@settings(max_examples=20)
@given(st.integers(0, 999), st.sampled_from([None, 0, 1]))
def test_pairs_are_one_to_one_in_any_order_and_a_lower_threshold_only_adds(seed, margin):
    left, right = map(named, "lr", sides(seed, 30, 40))
    right["twin"] = right["r0"]
    strict, loose = (aligned(left, right, threshold=t, margin=margin) for t in (0.8, 0.6))
    assert set(strict) < set(loose)
    assert len({a for a, _ in loose}) == len({b for _, b in loose}) == len(loose)
    assert all(left[a] @ right[b] >= 0.7999 for a, b in strict)
    backwards = [dict(reversed(side.items())) for side in (left, right)]
    assert aligned(*backwards, threshold=0.6, margin=margin) == loose


def test_margin_passes_over_a_question_that_is_near_everything():
    axes = np.eye(7)
    left = named("s", axes[0] + 0.8 * axes[1:5])
    left["s0"] = axes[0] + 0.7 * axes[1]
    right = {"hub": axes[0], "specific": 0.3 * axes[0] + axes[1]}
    assert ("s0", "hub") in aligned(left, right, threshold=0.7, margin=None)
    assert ("s0", "specific") in aligned(left, right, threshold=0.7)


def test_threshold_that_random_pairs_pass_is_refused_with_one_that_works():
    noise, shared = sides(0, 60, 60, width=32)
    left, right = named("l", 1 + shared + 0.1 * noise), named("r", 1 + shared)
    with pytest.raises(UserError, match="100% of random pairs") as error:
        aligned(left, right, threshold=0.895)
    usable = float(str(error.value).split("threshold to ")[1].split(",")[0])
    assert sorted(aligned(left, right, threshold=usable)) == sorted(zip(left, right, strict=True))


def test_a_side_that_the_encoder_heaps_together_is_noticed(caplog):
    left, right = sides(0, 60, 60, width=64)
    aligned(named("l", left), named("r", left + 0.2 * right))
    assert not caplog.text
    aligned(named("l", left), named("r", 0.1 + right))
    assert "those on the right all look alike" in caplog.text


def test_unreadable_text_is_never_matched(caplog):
    left = {"a": [np.nan, np.nan], "b": [1, 0]}
    assert aligned(left, {"c": [1, 0.1]}) == [("b", "c")]
    assert "cannot read 1 texts" in caplog.text
    assert aligned({"a": left["a"]}, {"c": [1, 0.1]}) == []
