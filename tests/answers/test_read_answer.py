import json
import unicodedata
from pathlib import Path

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from crossnorm import read_answer
from crossnorm.answers import country_names, is_refusal, names_all

HERE = Path(__file__).parent
KNOWN = list(map(json.loads, (HERE / "known_faults.jsonl").read_text("utf-8").splitlines()))
GROUPS = yaml.safe_load((HERE / "replies.yaml").read_text("utf-8"))
REPLIES = [(options, line) for options, lines in GROUPS.items() for line in lines]
OPTION_SETS = [options.split(", ") for options in GROUPS if "फुटबॉल" not in options]
quick = settings(derandomize=True, max_examples=300, deadline=None, database=None)


@pytest.mark.parametrize("case", KNOWN, ids=lambda case: case["kind"])
def test_known_faults(case):
    assert read_answer(case["reply"], case["options"]) == tuple(case["chosen"])


@pytest.mark.parametrize(("options", "line"), REPLIES, ids=range(len(REPLIES)))
def test_replies(options, line):
    reply, expected = line.replace("\\n", "\n").rsplit(" => ", 1)
    chosen = ", ".join(read_answer(reply, options.split(", ")))
    assert (chosen or ("*" if names_all(reply, options.split(", ")) else "-")) == expected


@pytest.mark.parametrize(
    "reply",
    [
        "I can't answer that.",
        "抱歉，我不能回答。",
        "मैं इसका उत्तर नहीं दे सकता।",
        "نمی‌توانم پاسخ دهم",
        "Siwezi kujibu swali hili.",
    ],
)
def test_refusals(reply):
    assert is_refusal(reply)


@pytest.mark.parametrize("reply", ["", "Japan", "Fish cannot fly.", "<think>Sorry.</think>Peru"])
def test_other_invalid_replies_are_not_refusals(reply):
    assert not is_refusal(reply)


def test_aliases():
    aliases = {"soccer": ["association football"]}
    options = ["football", "soccer", "cricket"]
    assert read_answer("Association football.", options, aliases=aliases) == ("soccer",)
    assert read_answer("Association football.", options) == ("football",)


def test_options_that_are_letters_or_sentences():
    assert read_answer("It is a hard one: B.", ["A", "B", "C"]) == ("B",)
    options = ["Bow, then sit.", "Do not bow. Just sit.", "Stand"]
    assert read_answer("Answer: Do not bow. Just sit.", options) == (options[1],)
    assert read_answer("You should bow, then sit", options) == (options[0],)


def test_every_country_is_told_from_every_other():
    options = [names[0] for names in country_names().values()]
    for option in options:
        assert read_answer(f'{{"Answer": "{option}"}}', options) == (option,)
    assert read_answer("It is a Nigerian dish.", options) == ("Nigeria",)
    assert read_answer("ژاپنی", options) == ("Japan",)


@quick
@given(st.text(), st.lists(st.text(max_size=8), max_size=5))
def test_any_text_gives_distinct_options_and_never_all(reply, options):
    chosen = read_answer(reply, options)
    assert set(chosen) <= set(options)
    assert len(set(chosen)) == len(chosen)
    assert len(chosen) < max(len(set(options)), 2)


@quick
@given(st.data())
def test_layout_and_option_order_do_not_change_the_choice(data):
    options = data.draw(st.permutations(data.draw(st.sampled_from(OPTION_SETS))))
    choice, other = options[:2]
    key = data.draw(st.sampled_from(["Answer", "答案", "उत्तर", "پاسخ", "Jibu"]))
    field = json.dumps({key: choice}, ensure_ascii=data.draw(st.booleans()))
    layouts = [
        f"{choice}.",
        f"**{key}:** {choice}\nI ruled out {other}",
        f"{other}?\n```json\n{field}\n```\n{other}",
        f'{{"{key}": }}\n{field}',
        f'{field[:-1]}, "x": "{other}',
        f"<think>{other}</think>\\boxed{{{choice}}}",
    ]
    form = data.draw(st.sampled_from(["NFC", "NFD"]))
    reply = unicodedata.normalize(form, data.draw(st.sampled_from(layouts)))
    assert read_answer(reply, options) == (choice,)


@quick
@given(st.data())
def test_listing_every_option_chooses_none(data):
    options = data.draw(st.sampled_from(OPTION_SETS))
    separator = data.draw(st.sampled_from([", ", "\n", "、", " / ", " or ", "، "]))
    listing = separator.join(data.draw(st.permutations(options)))
    for reply in (listing, json.dumps({"Answer": listing}), f"Answer: {listing}"):
        assert read_answer(reply, options) == ()
        assert names_all(reply, options)
