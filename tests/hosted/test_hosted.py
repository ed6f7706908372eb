import email.utils
import json
import random
import socket
import time
from collections import Counter

import numpy as np
import pytest
from fake_server import last_prompt, word_vector

from crossnorm.config.hosted import HostedSpec
from crossnorm.errors import UserError
from crossnorm.models import Decoding, Prompt

PROMPTS = [f"prompt {number}" for number in range(40)]
KEY = "sk-test-0123456789"


def texts(replies):
    return [reply.text for reply in replies]


def test_none_of_2000_prompts_is_lost_or_bought_twice_when_a_fifth_of_requests_fail(server, hosted):
    kinds = ["429"] * 8 + ["500"] * 8 + ["disconnect", "disconnect", "garbage", "timeout"]

    def fault(prompt, attempt):
        draw = random.Random(f"{prompt} {attempt}")
        return draw.choice(kinds) if draw.random() < 0.2 else None

    server.fault = fault
    prompts = [f"prompt {number}" for number in range(2000)]
    replies = hosted(concurrency=32, timeout=3).generate(prompts)
    assert texts(replies) == [prompt.upper() for prompt in prompts]
    assert 0.17 < 1 - 2000 / len(server.requests) < 0.23
    assert Counter(map(last_prompt, server.answered)) == Counter(prompts)
    sent = len(server.requests)
    assert hosted().generate(prompts) == replies
    assert len(server.requests) == sent


@pytest.mark.parametrize("batch", [False, True])
def test_each_outcome_has_its_status_and_only_answers_are_kept(server, hosted, batch):
    statuses = {
        "fine": "ok",
        "null": "failed",
        "filtered": "filtered",
        "blocked": "filtered",
        "cut_off": "cut_off",
        "thought_too_long": "cut_off",
        "too_long": "too_long",
        "500": "failed",
        "garbage": "failed",
    }
    server.fault = lambda prompt, attempt: prompt
    replies = hosted(retries=1, max_failures=3, batch=batch).generate(list(statuses))
    assert [reply.status for reply in replies] == list(statuses.values())
    assert server.prompts.count("500") == 2 + batch  # The round that showed thinking is free.
    unpaid = hosted().unanswered(list(statuses), Decoding())
    assert [prompt.text for prompt in unpaid] == ["null", "too_long", "500", "garbage"]


def test_a_prompt_that_keeps_failing_stops_the_job_and_the_next_run_goes_on(server, hosted):
    server.fault = lambda prompt, attempt: "500" if prompt == "prompt 30" else None
    with pytest.raises(UserError, match="failed 2 times.*500"):
        hosted(retries=1).generate(PROMPTS)
    server.fault = lambda prompt, attempt: None
    assert texts(hosted().generate(PROMPTS)) == [prompt.upper() for prompt in PROMPTS]
    assert len(server.answered) == len(PROMPTS)


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("bad_key", "Check MY_KEY"),
        ("quota", "quota is spent"),
        ("retired", "retired"),
        ("unsupported", "reasoning: true"),
    ],
)
def test_a_lasting_fault_stops_at_once_with_its_cause(server, hosted, monkeypatch, fault, cause):
    monkeypatch.setenv("MY_KEY", KEY)
    server.fault = lambda prompt, attempt: fault
    with pytest.raises(UserError, match=cause) as raised:
        hosted(concurrency=2, api_key_env="MY_KEY").generate(PROMPTS)
    assert len(server.requests) <= 2
    assert KEY not in str(raised.value)


def test_a_server_that_is_not_up_is_named_at_once(hosted):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(UserError, match="Cannot connect to http://127.0.0.1"):
            hosted(base_url=f"http://127.0.0.1:{unused.getsockname()[1]}/v1").generate(["a"])


def test_a_key_goes_only_where_it_is_meant_to(server, hosted, store, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    hosted().generate(["a"])
    hosted(api_key_env="OPENAI_API_KEY").generate(["b"])
    assert [KEY in str(headers) for _, _, headers in server.calls] == [False, True]
    assert not any(KEY in path.read_text() for path in store.root.rglob("*.json*"))
    monkeypatch.delenv("OPENAI_API_KEY")
    assert texts(hosted(api_key_env="OPENAI_API_KEY").generate(["b"])) == ["B"]
    with pytest.raises(UserError, match="OPENAI_API_KEY"):
        hosted(api_key_env="OPENAI_API_KEY").generate(["c"])


def test_azure_gets_the_deployment_the_version_and_its_key(server, hosted, monkeypatch):
    monkeypatch.setenv("AZURE_OPENAI_API_KEY", KEY)
    hosted(base_url=server.url.removesuffix("/v1"), azure_api_version="2024-10-21").generate(["a"])
    _, path, headers = server.calls[0]
    assert path == "/openai/deployments/fake-model/chat/completions?api-version=2024-10-21"
    assert headers["api-key"] == KEY


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_is_honoured(server, hosted, as_date):
    until = int(time.time()) + 3
    server.retry_after = email.utils.formatdate(until, usegmt=True) if as_date else "1"
    server.fault = lambda prompt, attempt: "429" if attempt == 1 else None
    hosted().generate(["a"])
    assert time.time() >= until if as_date else server.calls[1][0] - server.calls[0][0] >= 1


def test_concurrency_and_rate_are_bounded(server, hosted):
    server.latency = 0.1
    hosted(concurrency=4).generate(PROMPTS[:16])
    assert 1 < server.most_at_once <= 4
    start = time.monotonic()
    hosted(requests_per_minute=600).generate(PROMPTS[16:27])
    assert server.calls[-1][0] - start >= 1


def test_reasoning_models_get_only_what_they_accept(server, hosted):
    decoding = Decoding(max_new_tokens=50, temperature=0.7, stop=("\n",))
    model = hosted(id="o4-mini", reasoning_effort="low", reasoning_tokens=900)
    assert texts(model.generate(["one\ntwo"], decoding)) == ["ONE"]
    assert server.requests[0] == {
        "model": "o4-mini",
        "messages": [{"role": "user", "content": "one\ntwo"}],
        "max_completion_tokens": 950,
        "reasoning_effort": "low",
    }


def test_reasoning_is_read_from_the_name():
    reasoning = ["o1", "o3-mini", "gpt-5", "gpt-5.4-mini", "gpt-6-sol"]
    others = ["gpt-4o", "gpt-4.1", "gpt-35-turbo", "gpt-5.2-chat-latest", "olmo-2", "openchat"]
    found = [name for name in reasoning + others if HostedSpec(kind="hosted", id=name).reasons]
    assert found == reasoning


def test_what_determines_a_reply_asks_again_and_nothing_else_does(server, hosted):
    warm = Decoding(temperature=1, seed=3)
    hosted().generate([Prompt("a"), Prompt("a", sample=1), Prompt("a")], warm)
    assert len({body["seed"] for body in server.requests}) == len(server.requests) == 2
    hosted(concurrency=1, timeout=9, price={"input": 1}, batch=True).generate(["a"], warm)
    assert len(server.requests) == 2
    changes = {"id": "b", "revision": "2", "reasoning": True, "thinking": False}
    for name, value in (changes | {"extra_body": {"top_k": 5}}).items():
        hosted(**{name: value}).generate(["a"], warm)
    assert len(server.requests) == 7


def test_the_request_and_its_record_are_those_of_this_version(server, hosted, store):
    """If this must change, so that stored replies are no longer right, raise VERSIONS["hosted"]."""
    hosted().generate([Prompt("b", examples=(("a", "A"),))], Decoding(max_new_tokens=9))
    turns = [("user", "a"), ("assistant", "A"), ("user", "b")]
    messages = [{"role": role, "content": text} for role, text in turns]
    assert server.requests == [
        {"model": "fake-model", "messages": messages, "max_tokens": 9, "temperature": 0}
    ]
    [(folder, key)] = (item for item in store.keys().items() if item[1]["work"] == "generate")
    assert key == {
        **server.spec,
        **dict.fromkeys(("revision", "azure_api_version")),
        "work": "generate",
        "decoding": {"max_new_tokens": 9, "temperature": 0, "top_p": 1, "stop": [], "seed": 0},
    }
    [[request, record]] = (json.loads(file.read_text()) for file in folder.glob("*.jsonl"))
    assert (request, record["text"], record["status"]) == (
        "a9626670962a4358ed01fd050c34100c",
        "B",
        "ok",
    )


def test_embeddings_keep_their_order_and_what_arrived(server, hosted):
    many = [f"text {number} of {number % 7}" for number in range(600)]
    server.fault = lambda first, attempt: "quota" if first == many[512] else None
    with pytest.raises(UserError, match="quota"):
        hosted(concurrency=1).embed(many)
    server.fault = lambda first, attempt: None
    vectors = hosted().embed([*many, " "])
    assert sum(len(body["input"]) for body in server.answered) == 600
    expected = np.array([word_vector(text) for text in many])
    expected /= np.linalg.norm(expected, axis=1, keepdims=True)
    np.testing.assert_allclose(vectors[:-1], expected, atol=1e-6)
    assert np.isnan(vectors[-1]).all()


def test_a_request_says_nothing_of_this_machine(server, hosted):
    hosted().generate(["Hello"])
    [(_, _, headers)] = server.calls
    assert not [name for name in headers if "stainless" in name.lower()]
