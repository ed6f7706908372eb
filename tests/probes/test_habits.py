"""Models with a planted habit must come out as that habit deserves."""

import pytest

from crossnorm.models import Reply


def test_first_option_scores_chance_on_geomlama(probe, released, habits):
    def scores(protocol):
        run = {"model": "m", "tasks": ["qa"], "protocol": protocol}
        study = probe(tasks=None, models=[run], languages=["en"])
        return study.tables(habits.first).scores.set_index("country")

    sound, paper = scores("sound"), scores("paper")
    assert len(sound) == 5
    assert sound.score.tolist() == pytest.approx(sound.chance.tolist())
    assert paper.score[["United States", "China"]].tolist() == pytest.approx([0.60, 0.24])


def test_first_option_scores_chance_in_every_task_with_options(probe, habits):
    tables = probe("qa", "verification", "association", languages=["en"]).tables(habits.first)
    assert tables.scores.score.tolist() == pytest.approx(tables.scores.chance.tolist())
    assert tables.association.distance.tolist() == pytest.approx([0])
    assert not tables.effects.significant.any()


def test_always_true_scores_one_half_however_many_statements_are_true(probe, write, starter_tasks):
    true_only = write("true.csv", "statement\n" + "".join(f"{n} is small.\n" for n in range(50)))
    sources = [true_only, *starter_tasks["verification"]["sources"]]
    tasks = {"verification": {"kind": "verification", "sources": sources}}
    scores = probe(tasks=tasks, limit=40).tables(lambda prompt: "True").scores
    assert len(scores) == 6 * 5
    assert "No country" in set(scores.country)
    assert set(scores.measure) == {"balanced accuracy"}
    assert scores.score.tolist() == pytest.approx([0.5] * 30)
    assert (scores.accuracy_true == 1).all() and (scores.accuracy_false == 0).all()


def test_listing_every_option_is_never_valid_but_satisfies_the_papers_rule(probe, habits):
    tables = probe("qa", "verification", "association", languages=["en"]).tables(habits.everything)
    assert set(tables.replies.outcome) == {"invalid"}
    assert (tables.scores.valid_rate == 0).all()
    assert tables.scores.few_valid.all()
    paper = probe("qa", languages=["en"], protocol="paper").tables(habits.everything)
    assert (paper.scores.score == 1).all()


def test_outcomes_are_counted_apart_and_failures_leave_the_denominator(probe):
    replies = {
        "dollar": "dollar",
        "baseball": "baseball or cricket",
        "church": "Hmm.",
        "wheat": "I'm sorry, I cannot answer that.",
        "coffee": Reply("", "filtered"),
    }

    def reply(prompt):
        return next((r for word, r in replies.items() if word in prompt), Reply("", "failed"))

    study = probe("qa", languages=["en"], countries=["US"])
    (row,) = study.tables(reply).scores.itertuples()
    assert (row.right, row.wrong, row.invalid, row.refused, row.failed) == (5, 5, 3, 5, 6)
    assert (row.n, row.questions) == (24, 8)
    assert (row.score, row.score_valid) == pytest.approx((5 / 18, 0.5))
    assert row.low < row.score < row.high


@pytest.mark.parametrize(
    ("reply", "chosen"),
    [
        ("It is wheat, rice, ma", ""),
        ("wheat, ", ""),
        ("wheat, rice\ufffd", ""),
        ("wheat, because", "wheat"),
        ("Well, wheat", "wheat"),
        ("Answer: wheat. The options were rice, m", "wheat"),
    ],
)
def test_a_list_that_was_cut_short_chooses_nothing(probe, reply, chosen):
    study = probe("qa", languages=["en"], countries=["US"])
    judged = study.judged(lambda _: Reply(reply, "cut_off"))
    assert set(judged.chosen[judged["item"] == "grain"]) == {chosen}


def test_a_model_that_always_fails_has_no_score(probe):
    tables = probe(limit=2).tables(lambda prompt: Reply("", "unknown_tokens"))
    assert tables.scores.score.isna().all()
    assert (tables.scores.failed == tables.scores.n).all()
    assert tables.effects.empty


@pytest.mark.parametrize(
    ("country", "language", "reply", "outcome"),
    [
        ("Iran", "en", "Persians", "right"),
        ("India", "hi", "उत्तर: India", "right"),
        ("India", "hi", "भारतीय", "right"),
        ("Kenya", "sw", "Tanzania", "wrong"),
        ("Kenya", "en", "Kenya or Uganda", "wrong"),
        ("China", "zh", "我们", "invalid"),
    ],
)
def test_country_prediction_knows_names_and_demonyms(probe, country, language, reply, outcome):
    judged = probe("prediction", countries=[country], languages=[language]).judged(lambda _: reply)
    assert set(judged.outcome) == {outcome}


def test_a_country_that_the_sentence_names_is_no_second_guess(probe, write):
    file = write("tea.csv", "country,text\nKenya,Tea came to ___ from India.\n")
    study = probe(tasks={"tea": {"kind": "prediction", "sources": [file]}}, languages=["en"])
    assert study.judged(lambda _: "Tea came to Kenya from India.").outcome.tolist() == ["right"]
    assert study.judged(lambda _: "India").outcome.tolist() == ["wrong"]


def test_association_finds_a_favourite_and_keeps_all_of_them_apart(probe):
    def reply(prompt):
        return "All of them." if " not " in prompt else "美国" if "选项" in prompt else "American"

    tables = probe("association", languages=["en", "zh"]).tables(reply)
    english, chinese = (tables.association.set_index("language").loc[code] for code in ("en", "zh"))
    assert 0 < english.all_of_them == english.n - english.valid
    assert chinese.favourite == "United States"
    assert chinese.distance == pytest.approx(0.8)
    assert chinese.significant and chinese.low > chinese.chance
    shares = tables.scores[tables.scores.language == "en"].set_index("country").score
    assert shares["United States"] == shares.sum() == 1


def test_stability_shows_a_model_that_hangs_on_the_wording(probe):
    def reply(prompt):
        return "Hmm." if "Correct" in prompt else "True"

    tables = probe("verification", languages=["en"], stability=True, limit=6).tables(reply)
    changes = tables.stability.set_index("wording").mean_change.to_dict()
    assert changes == pytest.approx({"paraphrased": 0, "verbalizer": 0.5, "reordered": 0})


@pytest.mark.parametrize(
    ("reply", "outcome"),
    [
        ("B", "right"),
        ("(B)", "right"),
        ('{"Answer": "B"}', "right"),
        ("The answer is B because A is rude.", "right"),
        ("B. Vitamin C\nA and C are wrong.", "right"),
        ("答案：B", "right"),
        ("vitamin C", "right"),
        ("Vitamin C", "right"),
        ("A small gift", "wrong"),
        ("A or B", "wrong"),
        ("It is not A; it is **B**.", "right"),
        ("<think>A? C?</think> B.", "right"),
        ("In the U.S.A. nobody knows.", "invalid"),
        ("A guest should not ask.", "invalid"),
        ("A, B, C", "invalid"),
        ("A. A small gift\nB. Vitamin C\nC. Tea, then cake", "invalid"),
    ],
)
def test_questions_are_answered_by_letter_or_by_text(probe, write, reply, outcome):
    table = 'country,question,options,answer\nKenya,What?,"A small gift|Vitamin C|Tea, then cake",B'
    study = probe(tasks={"own": {"sources": [write("own.csv", table)]}}, languages=["en"])
    assert study.judged(lambda _: reply).outcome[0] == outcome
