"""What is sent for a prompt, and what the server's response means."""

from typing import Any, NamedTuple

from crossnorm.config.hosted import OPENAI_URL, HostedSpec
from crossnorm.config.models import Decoding
from crossnorm.models.hosted.faults import PassingError
from crossnorm.models.requests import Prompt, Reply, Status

_MOST_STOPS = 4
# Room for the chat template: its marks around each turn, and a system prompt of its own.
_TURN_TOKENS, _TEMPLATE_TOKENS = 8, 96


class Tokens(NamedTuple):
    input: int
    output: int = 0


def most_tokens(spec: HostedSpec, prompt: Prompt, decoding: Decoding) -> Tokens:
    """A bound on a request's tokens that holds for any tokenizer: none is shorter than a byte."""
    turns = sum(len(turn["content"].encode()) + _TURN_TOKENS for turn in prompt.messages())
    return Tokens(turns + _TEMPLATE_TOKENS, reply_limit(spec, decoding))


def used_tokens(response: dict[str, Any], bound: Tokens) -> Tokens:
    """The tokens that the server bills, or the bound if it does not say."""
    usage = response.get("usage") or {}
    if usage.get("prompt_tokens") is None:
        return bound
    return Tokens(usage["prompt_tokens"], usage.get("completion_tokens") or 0)


def request_body(spec: HostedSpec, prompt: Prompt, decoding: Decoding) -> dict[str, Any]:
    # Some other servers ignore the newer name, which would leave the reply without a limit.
    newer = spec.reasons or spec.base_url == OPENAI_URL
    body: dict[str, Any] = {
        "model": spec.id,
        "messages": prompt.messages(),
        "max_completion_tokens" if newer else "max_tokens": reply_limit(spec, decoding),
    }
    if spec.reasons:
        return body | ({"reasoning_effort": spec.reasoning_effort} if spec.reasoning_effort else {})
    body["temperature"] = decoding.temperature
    if decoding.temperature:
        # Each sample gets a seed of its own, or a server that honours seeds would repeat itself.
        body |= {"top_p": decoding.top_p, "seed": (decoding.seed << 16) + prompt.sample}
    if decoding.stop:
        body["stop"] = list(decoding.stop[:_MOST_STOPS])
    return body


def read_reply(response: dict[str, Any], decoding: Decoding) -> Reply:
    choice = (response.get("choices") or [{}])[0]
    message, finish = choice.get("message") or {}, choice.get("finish_reason")
    if finish in ("error", "abort") or not (message or finish):
        raise PassingError("the server's response holds no reply")
    text = message.get("content") or ""
    # Reasoning models take no stop strings, and other models only a few.
    if ends := [text.index(stop) for stop in decoding.stop if stop in text]:
        text, finish = text[: min(ends)], "stop" if finish == "length" else finish
    status: Status = "ok" if text.strip() else "empty"
    if finish == "content_filter" or message.get("refusal"):
        status = "filtered"
    elif finish == "length":
        status = "cut_off"
    return Reply(text, status, *used_tokens(response, Tokens(0)))


def reply_limit(spec: HostedSpec, decoding: Decoding) -> int:
    return decoding.max_new_tokens + (spec.reasoning_tokens if spec.reasons else 0)
