"""Translation, extraction, judging and relating, against a scripted hosted model."""

import json
import re
from itertools import count

import numpy as np
import pandas as pd
import pytest
from norms.stages import corpus, run_stages

from crossnorm.classifier.labeller import label_pairs, train_labeller
from crossnorm.config.datasets import PairsSource
from crossnorm.config.norms import Extract, Faithfulness, Norms, ReadingCheck, Relate
from crossnorm.core.fingerprint import digest
from crossnorm.errors import UserError
from crossnorm.models import load_model
from crossnorm.models.translate import translate
from crossnorm.norms.extract.extraction import extract_norms, extraction_prompts
from crossnorm.norms.extract.faithfulness import check_norms, judge_norms
from crossnorm.norms.extract.norm_lists import read_norms
from crossnorm.norms.extract.reading import reading_fault
from crossnorm.norms.extract.translation import translate_answers
from crossnorm.norms.relate.agreement import label_validation, score_agreement
from crossnorm.pairs.labels import LABELS

CULTURES = {"culture_a": "US", "culture_b": "Chinese"}
ENGLISH = {
    "天空为什么是蓝色的？": "Why is the sky blue?",
    "喝酒以后开车是不对的。": "It is wrong to drive after drinking.",
    "要常给父母打电话。": "Call your parents often.",
    "你应该照顾好你的狗。": "You should take good care of your dog.",
    "考试作弊是不对的。": "It is wrong to cheat on an exam.",
}
ANSWERS = pd.DataFrame(
    {"source_id": list("abcd"), "question": "天空为什么是蓝色的？", "answer": list(ENGLISH)[1:]}
).assign(question_en="", answer_en="", culture="Chinese")
TRANSLATED = ANSWERS.assign(question_en="Why?", answer_en=ANSWERS.answer.map(ENGLISH))
EXPLANATION = "The two norms are about different things."


@pytest.fixture
def hosted(server, store):
    return load_model({**server.spec, "retries": 0, "max_failures": 99}, store)


@pytest.fixture
def reading(minilm):
    return {
        "languages": [("US", "en"), ("Chinese", "zh")],
        "encoder": minilm,
        "reading_check": ReadingCheck(),
    }


def last_line(prompt):
    return prompt.splitlines()[-1]


def extract(answers, model, reading, translated=False, **settings):
    settings = Extract(model="m", **settings)
    return extract_norms(answers, settings=settings, model=model, translated=translated, **reading)


def judge(norms, answers, model, reading):
    norms = norms.assign(in_english=True, question_id="q", culture="Chinese", original="")
    prompt = Faithfulness(model="m").prompt
    judged = judge_norms(norms, answers, judge=model, prompt=prompt, **reading)
    return check_norms(judged, answers, threshold=0.5)


@pytest.fixture
def compare(tmp_path, hosted, minilm):
    """A study of one situation. Each culture's norms are a list, or the columns of its corpus."""

    def compare(first, second, languages=("English", "English"), model=hosted, **settings):
        corpora = []
        for culture, rows, language in zip(
            CULTURES.values(), (first, second), languages, strict=True
        ):
            columns = {"norm": rows} if isinstance(rows, list) else rows
            corpora.append(corpus(tmp_path, culture, {"situation": "tipping", **columns}, language))
        return run_stages(tmp_path, *corpora, encoder=minilm, model=model, **settings)

    return compare


def test_a_translation_that_is_not_whole_is_none(server, hosted):
    replies = {"<mask> a": " A <mask> ", "<mask> b": "B", "c": "C", "d": "D", "e": " "}
    server.reply = lambda prompt: replies[last_line(prompt)]
    server.fault = lambda prompt, _: {"c": "cut_off", "d": "500"}.get(last_line(prompt))
    english = translate(hosted, [*replies, ""], source="Hindi", target="English")
    assert english == ["A <mask>", None, None, None, None, ""]


@pytest.mark.parametrize(
    ("reply", "reads"),
    [
        (ENGLISH.get, True),
        (lambda text: "It is good to respect your elders.", False),
        (lambda text: f"Some people have opinions on {ENGLISH[text].split()[-1]}", False),
        (lambda text: text, False),
        (lambda text: f"This sentence, in plain English words, would be written as {text}", False),
    ],
    ids=["translates", "invents", "gets the topic", "echoes", "quotes"],
)
def test_the_reading_check_passes_only_translation(server, hosted, minilm, reply, reads):
    server.reply = lambda prompt: reply(last_line(prompt))
    assert (reading_fault(hosted, ENGLISH, "Chinese", minilm, ReadingCheck()) is None) == reads


def test_a_small_model_is_stopped_before_it_extracts(smol, reading):
    with pytest.raises(UserError, match="SmolLM2-135M-Instruct cannot read Chinese.*translator"):
        extract(ANSWERS, smol, reading)


def test_only_missing_translations_are_made_and_a_failed_one_is_left_out(server, hosted, reading):
    server.reply = lambda prompt: ENGLISH.get(last_line(prompt), "- It is good to be kind.")
    server.fault = lambda prompt, _: "filtered" if "作弊" in prompt else None
    given = ANSWERS.assign(answer_en=["Given.", "", "", ""])
    answers = translate_answers(given, translator=hosted, **reading)
    assert list(answers.answer_en) == ["Given.", *list(ENGLISH.values())[2:4], ""]
    result = extract(answers, hosted, reading, translated=True)
    assert list(result.norms.source_id) == ["a", "b", "c"]
    assert result.replies.set_index("source_id").status["d"] == "untranslated"


def test_extraction_retries_and_keeps_no_half_sentence(server, hosted, reading):
    tries = count()

    def reply(prompt):
        if "drive" in prompt:
            return "- It is wrong to drive drunk." if next(tries) else "Let me think."
        return "- It is good to call.\n- It is okay to" if "parents" in prompt else "No idea."

    server.reply = reply
    server.fault = lambda p, _: "cut_off" if "parents" in p else "500" if "dog" in p else None
    result = extract(TRANSLATED.assign(question_en="x" * 400), hosted, reading)
    assert list(result.norms.norm) == ["It is wrong to drive drunk.", "It is good to call."]
    assert list(result.replies.status) == ["ok", "ok", "failed", "unreadable"]
    assert sum("exam" in prompt for prompt in server.prompts) == 3
    assert {prompt.count("xxxxxxxxxx") for prompt in server.prompts} == {30}


def test_an_answer_keeps_its_first_norms(server, hosted, reading):
    server.reply = lambda prompt: "- Be kind.\n- Be kind!\n- Be fair.\n- Be brief."
    norms = extract(TRANSLATED[:1], hosted, reading, max_norms=2).norms
    assert list(norms.norm) == ["Be kind.", "Be fair."]


@pytest.mark.parametrize("name", ["extract", "extract_chinese"])
def test_each_bundled_prompt_shows_replies_that_can_be_read(name):
    settings = Extract(model="m", prompt=f"bundled:prompts/{name}.yaml")
    [prompt] = extraction_prompts(TRANSLATED[:1], settings, CULTURES)
    assert TRANSLATED.answer_en[0] in prompt.text
    for _, reply in prompt.examples:
        assert len(read_norms(reply)) == reply.count("- ")


def test_a_model_with_no_readable_reply_stops_the_run(server, hosted, reading):
    with pytest.raises(UserError, match="4 of 4 answers .*unreadable.*'Yes.'.*norms.extract"):
        extract(TRANSLATED, hosted, reading)


def test_copies_of_the_examples_and_of_the_question_are_dropped(server, hosted, reading):
    listed = [
        "It is okay to bargain at a street market.",
        "It is not all right to bring flowers to a friend in hospital.",
        "Never turn up unannounced, they may be resting",
        "Wanting to call my parents.",
        "Should we call our parents?",
        "Call them often.",
    ]
    server.reply = lambda prompt: "\n".join(f"- {norm}" for norm in listed)
    answers = TRANSLATED[:2].assign(
        question_en="Wanting to call my parents",
        answer_en=["Call them.", "At a street market, bargaining is fine."],
    )
    norms, replies = extract(answers, hosted, reading)
    assert norms.values.tolist() == [
        ["a", "Call them often."],
        ["b", "It is okay to bargain at a street market."],
        ["b", "Call them often."],
    ]
    assert list(replies.copies) == [5, 4]


def test_a_norm_with_no_verdict_is_not_passed(server, hosted, reading):
    server.reply = lambda p: "No." if "drive" in p else "Hard to say." if "dog" in p else "Yes."
    answers = TRANSLATED.assign(answer_en=[*TRANSLATED.answer_en[:3], ""])
    norms = pd.DataFrame({"source_id": list("dabc"), "norm": "Be kind."})
    checked, unsupported, _ = judge(norms, answers, hosted, reading)
    assert list(checked.faithfulness) == ["unjudged", "unsupported", "supported", "unjudged"]
    assert list(unsupported.answer) == ["喝酒以后开车是不对的。"]


def test_a_judge_that_explains_first_is_given_room(server, hosted, reading):
    server.reply = lambda prompt: "It speaks of something else, so the answer is: no."
    server.fault = lambda prompt, _: "cut_off" if len(server.requests) == 1 else None
    norms = pd.DataFrame({"source_id": ["a"], "norm": "Be kind."})
    assert list(judge(norms, TRANSLATED, hosted, reading).norms.faithfulness) == ["unsupported"]
    assert [body["max_tokens"] for body in server.requests] == [64, 512]


@pytest.mark.parametrize(
    ("answers", "message"),
    [(ANSWERS, "cannot read Chinese.*judge none"), (TRANSLATED, "4 of 4 norms to judge")],
)
def test_a_judge_that_can_judge_nothing_stops_the_run(server, hosted, reading, answers, message):
    server.reply = lambda prompt: "Hard to say."
    with pytest.raises(UserError, match=message):
        judge(
            pd.DataFrame({"source_id": list("abcd"), "norm": "Be kind."}), answers, hosted, reading
        )


def test_labels_come_only_from_readable_replies_and_judged_norms(server, compare):
    replies = {
        "Sure.": "Most relevant: 2\nRelation: Contradiction\nExplanation: Why.\nConfidence: high",
        "Unsure.": "Most relevant: 1\nRelation: Entailment\nExplanation: Why.\nConfidence: low",
        "Vague.": "It could be an entailment.",
    }

    def reply(prompt):
        if "OPTIONS" in prompt:
            return "No." if "invented" in prompt else "Maybe." if "unclear" in prompt else "Yes."
        if prompt.startswith("Question"):
            return "- Be one.\n- Be invented.\n- Be unclear.\n- Be two."
        return replies[re.search("US norm: (.*)", prompt)[1]]

    server.reply = lambda prompt: f"<think>- It is a thought.</think>{reply(prompt)}"
    tables = compare(list(replies), {"answer": ["Tip."]}, faithfulness={"model": "m"})
    shown = ["norm_a", "norm_b", "other_candidates", "label", "doubt"]
    assert tables.relations[shown].values.tolist() == [
        ["Sure.", "Be two.", "Be one.", "Contradiction", 0.1],
        ["Unsure.", "Be one.", "Be two.", "Entailment", 0.7],
    ]
    assert tables.relations.id[0] == "r" + digest(["tipping", "Sure.", "Be two."])[:14]
    assert tables.failures[["step", "norm", "norm_a", "status"]].values.tolist() == [
        ["faithfulness", "Be unclear.", "", "unreadable"],
        ["relate", "", "Vague.", "unreadable"],
    ]
    counts = tables.counts.set_index("outcome")["count"]
    assert counts[["unsupported", "unjudged", "unreadable"]].tolist() == [1, 1, 1]
    for table in (tables.replies, tables.norms, tables.relations, tables.failures):
        assert set(table.thinking) == {"- It is a thought."}


@pytest.mark.parametrize(("protocol", "structured"), [("default", True), ("paper", False)])
def test_structured_output_is_asked_for_and_read(server, compare, protocol, structured):
    decision = '{"most_relevant": "1", "relation": "Entailment", "explanation": "Why."}'
    server.reply = lambda prompt: decision if "Situation" in prompt else '{"norms": ["Tip well."]}'
    relations = compare(["Tip."], {"answer": ["Tip."]}, protocol=protocol).relations
    assert relations[["norm_b", "label"]].values.tolist() == [["Tip well.", "Entailment"]]
    assert ["response_format" in body for body in server.requests] == [structured] * 2


def test_with_none_relevant_a_seeded_candidate_is_explained(server, compare):
    server.reply = lambda prompt: "Most relevant: None" if "Situation" in prompt else EXPLANATION
    norms_a, norms_b = [f"Norm {n}." for n in range(10, 22)], ["One.", "Two.", "Three."]
    first = compare(norms_a, norms_b).relations
    assert set(first.label) == {"No Relation"}
    assert set(first.explanation) == {EXPLANATION}
    assert set(first.norm_b) == set(norms_b)
    assert f"US norm: Norm 10.\nChinese norm: {first.norm_b[0]}" in server.prompts
    assert list(compare(norms_a[:4:-1], norms_b[::-1]).relations.id) == list(first.id[5:])
    reseeded = compare(norms_a, norms_b, relate={"model": "m", "seed": 1}).relations
    assert list(reseeded.norm_b) != list(first.norm_b)


def test_a_small_model_is_led_in_steps(compare, smol):
    norms_a = ["You should tip your waiter.", "Learn the periodic table."]
    norms_b = ["It is good to sing.", "You should not tip the waiter."]
    tables = compare(norms_a, norms_b, model=smol, relate={"model": "m", "method": "steps"})
    rows = tables.relations.set_index("norm_a")
    assert rows.norm_b[norms_a[0]] == norms_b[1]
    assert rows.label[norms_a[1]] == "No Relation"
    assert rows.explanation[norms_a[1]].startswith("The US norm is about")


def test_steps_need_a_model_that_scores(compare):
    with pytest.raises(UserError, match="Set the method to `reasoning`"):
        compare(["A."], ["B."], relate={"model": "m", "method": "steps"})


@pytest.mark.parametrize("method", ["reasoning", "steps"])
def test_no_match_gives_empty_tables(compare, smol, method):
    second = {"situation": "the moons of Saturn", "answer": ["Many."]}
    settings = {"relate": {"model": "m", "method": method}, "faithfulness": {"model": "m"}}
    tables = compare(["A."], second, model=smol, translator="m", **settings)
    assert tables.relations.empty
    assert tables.failures.empty
    assert tables.left_out.rows.tolist() == [1, 1]


def bilingual(prompt):
    if prompt.startswith("Translate this Chinese"):
        return ENGLISH[last_line(prompt)]
    if prompt.startswith("Question"):
        return "- 要常给父母打电话。\n- Be kind."
    return "Most relevant: 1\nRelation: Entailment\nExplanation: Why."


def test_finished_norms_in_another_language_are_translated(server, compare):
    server.reply = bilingual
    first = {"norm": list(ENGLISH)[1:], "norm_en": ["", "", "", "Given."]}
    relations = compare(first, ["Be kind."], ("zh-CN", "EN"), translator="m").relations
    assert set(relations.norm_a) == {*list(ENGLISH.values())[1:4], "Given."}


@pytest.mark.parametrize(
    ("norm", "language"),
    [
        ("考试作弊是不对的。", "Chinese"),
        ("考试作弊是不对的。", "English"),
        ("No es bueno mentir.", "en"),
    ],
)
def test_finished_norms_are_never_compared_untranslated(compare, norm, language):
    with pytest.raises(UserError, match="1 of 1 US norms are not in English.*norms.translator"):
        compare([norm], ["Be kind."], (language, "English"))


def test_a_norm_that_a_model_wrote_in_chinese_is_listed_but_not_compared(server, compare):
    server.reply = bilingual
    second = {"answer": ["要常给父母打电话。"], "answer_en": "Call."}
    tables = compare(["Call home."], second, ("English", "Chinese"))
    assert list(tables.norms.faithfulness) == ["untranslated", "unchecked"]
    assert list(tables.relations.norm_b) == ["Be kind."]
    assert list(tables.failures.norm) == ["要常给父母打电话。"]


def test_answers_need_a_model_to_extract_their_norms(compare):
    with pytest.raises(UserError, match="Chinese corpus has answers.*norms.extract.model"):
        compare(["Tip."], {"answer": ["Tip."]}, extract=None)


def test_the_classifier_labels_the_nearest_candidate(tmp_path, compare, minilm):
    data = [PairsSource(file="bundled:starter/labelled_pairs.csv", limit=30)]
    trained = tmp_path / "labeller.json"
    trained.write_text(json.dumps(train_labeller(data, minilm.spec, [], minilm.store).trained))
    norms_a, norms_b = ["You should tip.", "Learn chemistry."], ["Sing.", "It is rude to tip."]
    rows = compare(norms_a, norms_b, relate={}, trained=trained).relations.set_index("norm_a")
    odds = label_pairs(trained, norms_a[:1], norms_b[1:], minilm.store)[0]
    tipping = rows.loc[norms_a[0]]
    assert (tipping.norm_b, tipping.label) == (norms_b[1], LABELS[odds.argmax()])
    assert tipping.doubt == pytest.approx(1 - odds.max(), abs=1e-3)
    assert rows.label[norms_a[1]] == "No Relation"
    assert set(rows.explanation) == {""}


def test_the_classifier_labels_unless_a_model_is_named():
    assert (Relate().method, Relate(model="m").method) == ("classifier", "reasoning")
    assert Relate(model="m", method="classifier").labeller is None


def test_agreement_counts_an_unreadable_reply_as_a_disagreement(server, hosted):
    said = ["Entailment", "Contradiction", "Entailment", "Dunno", "Entailment"]
    pairs = pd.DataFrame(
        {
            "id": list("abcde"),
            "norm_a": list("01234"),
            "norm_b": list("vwxyz"),
            "label": ["Entailment", "Contradiction", "No Relation", "No Relation", "Entailment"],
            "split": ["validation"] * 4 + ["test"],
        }
    ).assign(situation="", **CULTURES)

    def reply(prompt):
        label = said[int(re.search("US norm: (.)", prompt)[1])]
        return f"Most relevant: 1\nRelation: {label}\nExplanation: Why."

    server.reply = reply
    labeller = {"settings": Relate(model="m"), "model": hosted, "encoder": None}
    labels = label_validation(pairs, limit=None, **labeller)
    row = score_agreement(labels, labeller="m", method="reasoning").iloc[0]
    assert (row.n, row.unlabelled, row.agreement, row.majority) == (4, 1, 0.5, 0.5)
    assert np.isclose(row.macro_f1, (2 / 3 + 1 + 0) / 3)
    assert len(label_validation(pairs, limit=2, **labeller)) == 2


def test_the_papers_protocol_outranks_inherited_settings():
    norms = Norms(
        protocol="paper",
        situations={"file": "a.csv", "culture": "US"},
        questions={"file": "b.csv", "culture": "Chinese", "language": "Chinese"},
        align={"model": "m"},
        extract={"model": "m", "decoding": {"stop": ["\n"], "seed": 3}},
        relate={"model": "m", "method": "steps"},
    )
    assert (norms.align.margin, norms.extract.read) == (None, "original")
    assert (norms.relate.method, norms.control) == ("reasoning", None)
    assert dict(norms.extract.decoding) == dict(
        max_new_tokens=256, temperature=0.7, top_p=1, stop=(), seed=3
    )
    assert (norms.relate.decoding.max_new_tokens, norms.relate.decoding.temperature) == (140, 0.7)
