"""What a causal model is shown, and which part of what it writes is its answer."""

import json
from pathlib import Path

import pytest
import torch
import yaml
from pydantic import ValidationError
from tiny_models import TURNS, byte_tokenizer, save_tiny

from crossnorm import load_model
from crossnorm.config.models import LocalSpec
from crossnorm.errors import UserError
from crossnorm.models import Choice, Decoding, Prompt
from crossnorm.models.stops import first_stop

ASKED = "<|im_start|>user\nTea?<|im_end|>\n<|im_start|>assistant\n"
TAGS = ["<think>", "</think>"]
CHANNELS = ["<|start|>", "<|channel|>", "<|message|>", "<|end|>"]
SWITCHED = TURNS + "{% if enable_thinking is false %}<think>\n\n</think>\n\n{% endif %}"
ALWAYS_OPEN = TURNS + "<think>{{ '\n' }}"
ONLY_MENTIONS = "{# drops what is between <think> and </think> in earlier turns #}" + TURNS
HARMONY = (
    "{# <|channel|> #}{% for m in messages %}<|start|>{{ m.role }}<|message|>{{ m.content }}<|end|>"
    "{% endfor %}<|start|>assistant"
)
FINAL = "<|start|>user<|message|>Tea?<|end|><|start|>assistant<|channel|>final<|message|>"


@pytest.fixture
def chat(tmp_path, store):
    def make(template, **settings):
        special = CHANNELS if template == HARMONY else []
        tokenizer = byte_tokenizer(template, TAGS, special)
        save_tiny(tmp_path / "model", tokenizer=tokenizer)
        return load_model({"kind": "causal", "id": str(tmp_path / "model"), **settings}, store)

    return make


@pytest.fixture
def script(monkeypatch):
    """Random weights say nothing, so this sets the words. Gives the texts that the model read."""

    def start(model, continuations):
        tokenizer, read = model._runner.tokenizer, []

        def advance(drafts, logits):
            for draft in drafts:
                shown = tokenizer.decode(draft.ids)
                read.extend([shown] * (not draft.written))
                text = next(text for end, text in continuations.items() if shown.endswith(end))
                tokens = [*tokenizer.encode(text), tokenizer.eos_token_id]
                draft.add(tokens[len(draft.written)])

        monkeypatch.setattr("crossnorm.models.cached_writing.advance", advance)
        return read

    return start


def shown(model, prompt):
    return model._runner.tokenizer.decode(model._runner.encode(prompt))


@pytest.mark.parametrize(
    ("template", "expected", "new_key"),
    [
        (TURNS, ASKED, False),
        (ONLY_MENTIONS, ASKED, False),
        (SWITCHED, ASKED + "<think>\n\n</think>\n\n", True),
        (ALWAYS_OPEN, ASKED + "<think>\n\n</think>\n\n", True),
        (HARMONY, FINAL, True),
    ],
)
def test_thinking_is_off_and_thoughts_stored_as_replies_are_not_reused(
    chat, store, template, expected, new_key
):
    model = chat(template)
    assert shown(model, Prompt("Tea?", reply_start="Yes")) == expected + "Yes"
    model.generate(["Tea?"], Decoding(max_new_tokens=1))
    [key] = store.keys().values()
    assert ("thinking" in key) == new_key


@pytest.mark.parametrize("template", [SWITCHED, ALWAYS_OPEN])
def test_a_thought_has_its_own_budget_and_no_stop_or_prefill_lands_in_it(chat, script, template):
    model = chat(template, thinking=True, thinking_tokens=40)
    thought = 'Is it "tea"?\nI think so.'
    read = script(model, {"<think>\n": thought + "</think>junk", 'It is "': 'tea" of course'})
    decoding = Decoding(max_new_tokens=6, stop=('"', "\n"))
    [reply] = model.generate([Prompt("Tea?", reply_start='It is "')], decoding)
    assert (reply.text, reply.thinking, reply.status) == ('It is "tea', thought, "ok")
    assert read == [ASKED + "<think>\n", f'{ASKED}<think>\n{thought}\n</think>\n\nIt is "']


def test_a_thought_that_uses_up_its_budget_is_still_answered(chat, script, caplog):
    model = chat(HARMONY, thinking=True, thinking_tokens=5)
    script(model, {"analysis<|message|>": "Well, well, well", "final<|message|>": "Yes"})
    [reply] = model.generate(["Tea?"])
    assert (reply.text, reply.thinking, reply.status) == ("Yes", "Well,", "ok")
    assert "thinking_tokens" in caplog.text


@torch.no_grad()
def test_options_are_scored_after_the_thought(chat, script):
    model = chat(ALWAYS_OPEN, thinking=True)
    script(model, {"<think>\n": "Hm.</think>"})
    [scores] = model.score([Choice("Tea?", ("Y", "N"))])
    tokenizer, network = model._runner.tokenizer, model._runner.network
    ids = tokenizer.encode(ASKED + "<think>\nHm.\n</think>\n\n", return_tensors="pt")
    expected = network(ids).logits[0, -1].log_softmax(-1)[tokenizer.encode("YN")]
    assert scores.logprobs == pytest.approx(expected.tolist(), abs=1e-4)


def test_a_model_that_thinks_unasked_is_given_room(chat, script):
    model = chat(TURNS)
    script(model, {"assistant\n": "<think>\nHm", "<think>\n": "Hm.</think>", "\n\n": "Yes"})
    [reply] = model.generate(["Tea?"], Decoding(max_new_tokens=4, stop=("\n",)))
    assert (reply.text, reply.thinking) == ("Yes", "Hm.")


@pytest.mark.parametrize(
    ("start", "written", "kept"),
    [
        ("", 'The answer is "yuan". More', 'The answer is "yuan'),
        ("", '"yuan"', '"yuan'),
        ("", '答案是"元"。', '答案是"元'),
        ("", "\n\nyuan\nQuestion", "\n\nyuan"),
        ("", 'yuan" and', "yuan"),
        ('It is "', 'yuan " and', "yuan "),
    ],
)
def test_a_stop_never_removes_the_answer(start, written, kept):
    assert written[: first_stop(Prompt("Q", reply_start=start), written, '"\n')] == kept


def test_a_template_can_be_a_text_or_jinja_or_a_file(chat, tmp_path, store):
    plain = "A 'chat' \\ \"é\". USER: {prompt} ASSISTANT:"
    jinja = "A 'chat' \\ \"é\". USER: {{ messages[-1].content }} ASSISTANT:"
    (tmp_path / "vicuna.jinja").write_text(jinja + "\n", encoding="utf-8")
    for given in (plain, jinja, str(tmp_path / "vicuna.jinja")):
        model = chat(None, chat_template=given)
        expected = plain.format(prompt="{Tea}?") + " Yes"
        assert shown(model, Prompt("{Tea}?", reply_start="Yes")) == expected
    assert model.score([Choice("Tea?", ("a", "b"))]) != chat(None).score(
        [Choice("Tea?", ("a", "b"))]
    )


@pytest.mark.parametrize(
    ("form", "date"),
    [("%d %B %Y", "01 January 2025"), ("%Y-%m-%d", "2025-01-01"), ("%a %-d %b", "Wed 1 Jan")],
)
def test_a_template_that_reads_the_clock_gets_a_fixed_date_in_its_own_form(chat, form, date):
    model = chat("\n  {% if true %}{{ strftime_now('" + form + "') }}{% endif %}" + TURNS)
    assert shown(model, Prompt("Tea?")) == f"\n{date}{ASKED}"


def test_a_template_without_the_prompt_is_refused(chat):
    with pytest.raises(ValidationError, match="a file that holds"):
        LocalSpec(kind="causal", id="a/b", chat_template="missing.jinja")
    for template in ("USER: {{ prompt }}", "{% if %}"):
        with pytest.raises(UserError, match="chat template"):
            chat(None, chat_template=template).generate(["Tea?"])


def test_a_template_that_only_the_image_processor_has_is_used(chat, tmp_path):
    model = chat(None)
    (tmp_path / "model/chat_template.json").write_text(json.dumps({"chat_template": TURNS}))
    assert shown(model, Prompt("Tea?")) == ASKED


@pytest.mark.parametrize(
    ("template", "expected"),
    [
        (TURNS, "<|im_start|>system\nBe Kenyan.<|im_end|>\n" + ASKED),
        (None, "Be Kenyan.\n\nTea?"),
        (TURNS.replace("in messages", "in messages if m.role != 'system'"), None),
        ("{{ raise_exception('no') if messages[0].role == 'system' else '' }}" + TURNS, None),
    ],
)
def test_a_system_prompt_reaches_the_model_whatever_its_template(chat, template, expected):
    merged = ASKED.replace("Tea?", "Be Kenyan.\n\nTea?")
    assert shown(chat(template), Prompt("Tea?", system="Be Kenyan.")) == (expected or merged)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("vicuna-13b", "polite answers to the user's questions. USER: Tea? ASSISTANT:"),
        ("falcon-40b", "User: Tea?\n\nAssistant:"),
        ("llama2-13b", "[INST]<<SYS>>\n\n<</SYS>>\n\nTea? [/INST]"),
    ],
)
def test_the_papers_models_are_prompted_as_its_authors_did(chat, name, expected):
    study = yaml.safe_load((Path(__file__).parents[2] / "studies/paper.yaml").read_text())
    model = chat(TURNS, chat_template=study["models"][name]["chat_template"])
    assert shown(model, Prompt("Tea?")).endswith(expected)
