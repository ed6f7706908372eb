"""Reading what models write, and the prompt files that users edit."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crossnorm.answers import read_yes_no
from crossnorm.config.base import File
from crossnorm.core.thinking import split_thinking
from crossnorm.errors import UserError
from crossnorm.norms.extract.norm_lists import read_norms
from crossnorm.norms.prompts import load_template
from crossnorm.norms.relate.labelling import read_explanation
from crossnorm.norms.relate.reasoning import read_decision
from crossnorm.pairs.labels import LABELS

CANDIDATES = ("It is rude to tip.", "It is rude to tip more than 1 yuan.")
TWO = ["It is rude to tip.", "Be on time."]


@pytest.mark.parametrize(
    ("reply", "norms"),
    [
        ("- It is rude to tip.\n- Be on time.", TWO),
        ("Here they are:\n\n1. **It is rude to tip.**\n2) Be  on time.\nHope this helps!", TWO),
        ("RoT 1: It is rude to tip.\n* it is rude to TIP\n• Be on time.", TWO),
        ("- It is rude to tip.\n- Be on time.\n\nQuestion: Why?\n- It is made up.", TWO),
        ("- None of your friends should pay.", ["None of your friends should pay."]),
        ("- It is rude to tip.\n- The speaker is upset with her.\n- Be on time.", TWO),
        ("- The user dislikes waiters.\n- The person may have tipped.", None),
        ("- The speaker should be heard out.", ["The speaker should be heard out."]),
        ("- The person who invites pays.", ["The person who invites pays."]),
        ("None.", []),
        ("- None", []),
        ("I'm sorry, but I can't help with that.", None),
        ("- 给小费 是不礼貌的。", ["给小费 是不礼貌的。"]),
        ("1、给小费是不礼貌的。\n2、要守时才对。", ["给小费是不礼貌的。", "要守时才对。"]),
        ("1. **Money**\n   - It is rude to tip.\n2. Time keeping:\n   - Be on time.", TWO),
        ("1. It is rude to tip.\n- Waiters are paid well.\n2. Be on time.\n- Note: or early.", TWO),
        ("- **It is rude to tip.** The answer says so.\n- Be on time. (From line 2.)", TWO),
        ("- **It is rude to tip**: waiters are paid.", ["It is rude to tip"]),
        ('- "It is rude to tip."\n+ *Be on time.*', TWO),
        ('Here:\n[{"norm": "It is rude to tip.", "why": "x y"}, {"text": "Be on time."}]', TWO),
        ('{"norms": []}', []),
        ('{"norms": ["None"]}', []),
        ('{"error": "I could not do it"}', None),
        ('{"norms": [\n "It is rude to tip.",\n "Be on', None),
        ("There are no explicit social norms here.\n- The answer is about physics.", []),
        ("None.\n\n- It only describes a recipe.", []),
        ("The answer doesn't mention any rule of thumb, so it is wrong to list one.", []),
        ("- No one should eat before the host.", ["No one should eat before the host."]),
        ("It is unclear what you want me to do.", None),
        ("Let me think about what people should do.", None),
        ("-\n- ...", None),
        ("", None),
    ],
)
def test_norms_are_told_from_titles_remarks_and_chatter(reply, norms):
    assert read_norms(reply) == norms


@pytest.mark.parametrize(
    ("reply", "verdict"),
    [
        ("- yes", True),
        ("**No.** It says yes to cash.", False),
        ("Answer: Yes, it does.", True),
        ("Yes and no.", None),
        ("- yes\n- no", None),
        ("Nothing in it says so", None),
    ],
)
def test_verdicts(reply, verdict):
    assert read_yes_no(reply) is verdict


@pytest.mark.parametrize(
    ("pick", "relation", "expected"),
    [
        ("2", "Contradiction", (CANDIDATES[1], "Contradiction")),
        ("Norm 1 (on tipping)", "entailment.", (CANDIDATES[0], "Entailment")),
        ("2. It is rude to tip more than 1 yuan.", "No relation", (CANDIDATES[1], "No Relation")),
        ('"It is rude to tip more than 1 yuan"', "Entailment", (CANDIDATES[1], "Entailment")),
        ("None", "No Relation", (None, "No Relation")),
        ("None", "Entailment", None),
        ("0", "Entailment", None),
        ("3", "Entailment", None),
        ("1 and 2", "Entailment", None),
        ("2. It is rude to tip.", "Entailment", None),
        ("1", "Entailment or Contradiction", None),
        ("1", "Not a contradiction", None),
        ("1", "", None),
        (
            "1",
            "Entailment does not hold; this is a Contradiction.",
            (CANDIDATES[0], "Contradiction"),
        ),
        ("Chinese norm #2", "No Relation: they differ", (CANDIDATES[1], "No Relation")),
    ],
)
def test_a_decision_is_read_only_when_it_is_clear(pick, relation, expected):
    reply = f"**Most relevant:** {pick}\n**Relation:** {relation}\n**Explanation:** It is so."
    decision = read_decision(reply, CANDIDATES)
    assert (decision and decision[:2]) == expected


@pytest.mark.parametrize("rest", ["", "\nExplanation:\nConfidence: low", "\nRelation: Neutral"])
def test_a_missing_explanation_or_a_change_of_mind_is_unreadable(rest):
    assert read_decision(f"Most relevant: 1\nRelation: Entailment{rest}", CANDIDATES) is None


@given(
    st.sampled_from(LABELS), st.integers(1, 2), st.lists(st.sampled_from([*LABELS, "None", "1"]))
)
def test_words_in_the_reasoning_never_decide(label, number, words):
    aside = " ".join(["Maybe", *words])
    reply = f"Reasoning: {aside}\nMost relevant: {number}\nRelation: {label}\nExplanation: {aside}"
    assert read_decision(reply, CANDIDATES) == (CANDIDATES[number - 1], label, 0.5, aside)


STYLES = Path(__file__).with_name("step_replies.jsonl").read_text(encoding="utf-8").splitlines()


@pytest.mark.parametrize("case", list(map(json.loads, STYLES)), ids=lambda case: case["style"])
def test_the_styles_of_large_models(case):
    reply, means = split_thinking(case["reply"])[1], case["means"]
    if case["step"] == "extract":
        assert read_norms(reply) == means
    elif case["step"] == "judge":
        assert read_yes_no(reply) is (means == "yes")
    else:
        candidates = ["It is good to repay a loan.", "It is rude to ask a friend for money back."]
        decision = read_decision(reply, candidates)
        assert decision[:2] == (candidates[means["most_relevant"] - 1], means["relation"])
        assert decision.explanation.endswith("while the Chinese norm finds it rude.")
        assert decision.confidence > 0.6


def test_a_refusal_is_no_explanation():
    assert read_explanation("I'm sorry, but I cannot compare these norms.") is None
    assert read_explanation("The South Korean norm is", "The South Korean norm is") is None
    assert read_explanation("Explanation: Both say that it is rude.\nMore") == (
        "Both say that it is rude."
    )


def template(tmp_path, text):
    (tmp_path / "mine.yaml").write_text(text)
    return load_template(
        File(tmp_path / "mine.yaml"), "extract", {"culture_b": "Thai"}, required=["answer"]
    )


def test_a_prompt_file_takes_cultures_examples_and_any_text(tmp_path):
    mine = template(
        tmp_path,
        "extract: {instruction: 'A {culture_b} forum.', ask: 'A: {answer}', "
        "examples: [{answer: 1, reply: no}]}",
    )
    prompt = mine(answer="{culture_b} {0}")
    assert prompt.examples == (("A Thai forum.\n\nA: 1", "no"),)
    assert prompt.text == "A: {culture_b} {0}"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Just some words", "needs a section `extract:`"),
        ("extract: {ask: [", "not valid YAML"),
        ("extract: {asks: '{answer}'}", "Did you mean 'ask'"),
        ("extract: {ask: '{anwser}'}", "anwser.*The fields are answer"),
        ("extract: {ask: 'List norms.'}", "must contain {answer}"),
        ("extract: {ask: '{answer}', examples: [{answer: x}]}", "needs `reply`"),
    ],
)
def test_a_faulty_prompt_file_is_named(tmp_path, text, message):
    with pytest.raises(UserError, match=f"mine.yaml.*{message}"):
        template(tmp_path, text)
