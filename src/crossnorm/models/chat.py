"""How a prompt is put to a causal model: its chat template, and where its thinking goes."""

import logging
import re
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from typing import Any, NamedTuple

from jinja2 import TemplateError

from crossnorm.config.models import LocalSpec
from crossnorm.errors import UserError
from crossnorm.models.requests import Prompt, continued, plain_text

log = logging.getLogger(__name__)
Ids = list[int]
# Takes the place of a user's text that spells a marker, while the chat template is applied.
_PLACEHOLDER = "\ufdd0"
# A template that printed today's date would give other replies tomorrow. transformers passes no
# function to a template, so a macro at its head takes the place of the clock.
_DATE = {f"%{part}": f"{datetime(2025, 1, 1):%{part}}" for part in "YymdBbAaHMS"} | {"%-d": "1"}
_DATED = "".join(f'|replace("{part}", "{value}")' for part, value in _DATE.items())
_STOPPED_CLOCK = "{% macro strftime_now(form) %}{{ form" + _DATED + " }}{% endmacro %}\n"
_TRIAL = Prompt("Hello")


class ThoughtMarkers(NamedTuple):
    first: str
    """The token that a thought begins with."""
    opening: str
    last: str
    """The token that ends it."""
    closing: str
    """What lies between the thought and the answer."""


_CHANNELS = ThoughtMarkers(
    "<|channel|>",
    "<|channel|>analysis<|message|>",
    "<|end|>",
    "<|end|><|start|>assistant<|channel|>final<|message|>",
)
_TAGS = ThoughtMarkers("<think>", "<think>\n", "</think>", "\n</think>\n\n")
_THOUGHTS = (
    _CHANNELS,  # gpt-oss
    ThoughtMarkers("<|channel>", "<|channel>thought\n", "<channel|>", "<channel|>"),  # Gemma 4
    ThoughtMarkers("[THINK]", "[THINK]", "[/THINK]", "[/THINK]"),  # Mistral
    ThoughtMarkers("<seed:think>", "<seed:think>", "</seed:think>", "</seed:think>"),
    ThoughtMarkers("<thought>", "<thought>\n", "</thought>", "\n</thought>\n\n"),  # EXAONE
    _TAGS,
)


class ChatFormat:
    def __init__(self, spec: LocalSpec, tokenizer: Any, template: str | None) -> None:
        """`template` takes the place of the tokenizer's own."""
        self._spec, self._tokenizer, self._template = spec, tokenizer, template
        self.is_chat = spec.chat and bool(template or tokenizer.chat_template)
        added = tokenizer.added_tokens_decoder
        self._added = {token.content: number for number, token in added.items()}
        spelled = [re.escape(token.content) for token in added.values() if token.special]
        self._markers = re.compile("|".join([_PLACEHOLDER, *spelled]))
        own = str(template or tokenizer.chat_template)
        known = [m for m in _THOUGHTS if m.first in own]
        self.thought = (known or [m for m in _THOUGHTS if m.first in self._added] or [_TAGS])[0]
        if spec.thinking and not self.is_chat:
            raise UserError(f"{spec.id} has no chat template to think in. Set its `chat_template`.")

    def token(self, marker: str) -> frozenset[int]:
        """The marker's own token, if it has one."""
        return frozenset([self._added[marker]] if marker in self._added else [])

    @property
    def thinks_by_default(self) -> bool:
        """Whether the template, left to itself, would have the model think."""
        if not self.is_chat:
            return False
        return self._rendered(_TRIAL) != self._before_reply(self._rendered(_TRIAL, False), None)

    def thought_ids(self, prompt: Prompt) -> Ids:
        """The prompt, up to the first word of the model's thought."""
        head, last = self._split(prompt)
        return head + self._marked_ids(self._opened(last))

    def reply_ids(self, prompt: Prompt, starts: list[str], thought: str | None) -> list[Ids]:
        """The prompt and any thought, followed by each of these starts of a reply."""
        if not self.is_chat:
            text = plain_text(prompt)
            gap = "\n" if prompt.reply_start else ""
            joined = [text + gap + s if gap or not s else continued(text, s) for s in starts]
            return list(self._tokenizer(joined, split_special_tokens=True)["input_ids"])
        head, last = self._split(prompt)
        last = self._before_reply(last, thought)
        # After `ASSISTANT:` a reply begins with a space. The models' own templates end in a marker.
        spaced = self._spec.chat_template and not last.endswith(">")
        tails = [continued(last, start) if spaced and start else last + start for start in starts]
        # The template has put in the markers, so the tokenizer adds none.
        return [head + ids for ids in self._tokenizer(tails, add_special_tokens=False)["input_ids"]]

    def _before_reply(self, text: str, thought: str | None) -> str:
        """A template that always opens a thought gets an empty one, unless thinking is on."""
        if thought is not None or self._is_open(text):
            return self._opened(text) + (thought or "") + self.thought.closing
        if self.thought is _CHANNELS and text.endswith("<|start|>assistant"):
            return text + "<|channel|>final<|message|>"
        return text

    def _is_open(self, text: str) -> bool:
        return text.rstrip().endswith(self.thought.opening.rstrip())

    def _opened(self, text: str) -> str:
        return text if self._is_open(text) else text + self.thought.opening

    def _split(self, prompt: Prompt) -> tuple[Ids, str]:
        """The templated prompt: as tokens up to the last marker that a user spelled, then text."""
        if prompt.system and not self._takes_system:
            prompt = _system_in_first_turn(prompt)
        spelled = [m for turn in prompt.messages() for m in self._markers.findall(turn["content"])]
        *pieces, last = self._rendered(prompt, self._spec.thinking).split(_PLACEHOLDER)
        head: Ids = []
        for piece, marker in zip(pieces, spelled, strict=True):
            head += self._marked_ids(piece) + self._marked_ids(marker, split_special_tokens=True)
        return head, last

    def _marked_ids(self, text: str, **options: bool) -> Ids:
        return list(self._tokenizer.encode(text, add_special_tokens=False, **options))

    def _rendered(self, prompt: Prompt, thinking: bool | None = None) -> str:
        turns = prompt.messages()
        switches = {} if thinking is None else {"enable_thinking": thinking, "thinking": thinking}
        try:
            text = self._tokenizer.apply_chat_template(
                [t | {"content": self._markers.sub(_PLACEHOLDER, t["content"])} for t in turns],
                chat_template=_STOPPED_CLOCK + self._tokenizer.get_chat_template(self._template),
                add_generation_prompt=True,
                tokenize=False,
                opening_token=self._opening_token,
                **switches,
            )
        except TemplateError as error:
            raise UserError(f"The chat template of {self._spec.id} fails: {error}") from None
        return str(text)

    @cached_property
    def _opening_token(self) -> str:
        opens = self._tokenizer.encode("a")[0] == self._tokenizer.bos_token_id
        return str(self._tokenizer.bos_token) if opens else ""

    @cached_property
    def _takes_system(self) -> bool:
        """Some templates refuse a system prompt, and some drop it without a word."""
        try:
            return "Be brief." in self._rendered(replace(_TRIAL, system="Be brief."), False)
        except UserError:
            return False

    def check(self) -> None:
        """Refuse a template that leaves the prompt out, and say when there is none."""
        if self.is_chat and _TRIAL.text not in self._rendered(_TRIAL, self._spec.thinking):
            raise UserError(
                f"The chat template of {self._spec.id} leaves out the prompt. Write {{prompt}} "
                "where it belongs, or use Jinja that reads `messages`."
            )
        if self._spec.chat and not self.is_chat:
            log.warning(
                "%s has no chat template, so it gets bare prompts. If it was trained to chat, set "
                "its `chat_template`. If not, set `chat: false`.",
                self._spec.id,
            )


def _system_in_first_turn(prompt: Prompt) -> Prompt:
    if not prompt.examples:
        return replace(prompt, system="", text=f"{prompt.system}\n\n{prompt.text}")
    (asked, reply), *others = prompt.examples
    return replace(prompt, system="", examples=((f"{prompt.system}\n\n{asked}", reply), *others))
