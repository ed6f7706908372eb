"""Settings of a model behind an OpenAI-compatible API."""

import os
import re
from typing import Annotated, Literal
from urllib.parse import urlsplit

from pydantic import (
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    field_validator,
)

from crossnorm.config.base import Operational, Settings

OPENAI_URL = "https://api.openai.com/v1"
_REASONING_NAME = re.compile(r"(ft:)?(o\d|gpt-([5-9]|[12]\d)\b)(?!.*-chat)")


def _default_url() -> str:
    return (os.environ.get("OPENAI_BASE_URL") or OPENAI_URL).rstrip("/")


class Price(Settings):
    """What a million tokens cost, in the currency of `max_cost`."""

    input: NonNegativeFloat
    """Price of a million prompt tokens."""
    output: NonNegativeFloat = 0.0
    """Price of a million reply tokens, reasoning included."""


class HostedSpec(Settings):
    """A model at OpenAI, Azure or any compatible server, such as vLLM."""

    kind: Literal["hosted"]
    """Marks the model as hosted."""
    id: str
    """The model's name at the server; on Azure, the deployment's name."""
    revision: str | None = None
    """Any label. Change it when the weights behind the name change, to ask afresh."""
    base_url: str = Field(default_factory=_default_url, validate_default=True)
    """The API's address. By default `OPENAI_BASE_URL`, or else OpenAI's."""
    azure_api_version: str | None = None
    """Set this for Azure's versioned API, with the resource's address as `base_url`."""
    reasoning: bool | None = None
    """Whether the model reasons, and so refuses sampling settings. By default read from `id`."""
    reasoning_effort: str | None = None
    """Passed to a reasoning model, for example `low`."""
    reasoning_tokens: NonNegativeInt = 4000
    """Tokens that a reasoning model may use on top of the reply's own limit."""
    api_key_env: Operational[Annotated[str, Field(pattern=r"^[A-Z_][A-Z0-9_]*$")] | None] = None
    """Variable that holds the key. By default OpenAI's or Azure's; other servers get no key."""
    price: Operational[Price | None] = None
    """Prices for `max_cost` and `crossnorm estimate`. With `batch`, give the batch prices."""
    concurrency: Operational[PositiveInt] = 16
    """Requests that one job keeps open at a time."""
    requests_per_minute: Operational[PositiveFloat | None] = None
    """Requests that one job may start in a minute."""
    timeout: Operational[PositiveFloat] = 300
    """Seconds to wait for one reply."""
    retries: Operational[NonNegativeInt] = 10
    """Further tries after a rate limit, a server error or a time-out."""
    max_failures: Operational[NonNegativeInt] = 0
    """Prompts that may fail every try and be recorded as failed. One more stops the job."""
    batch: Operational[bool] = False
    """Send prompts through OpenAI's Batch API, which is cheaper and takes up to a day."""
    max_cost: Operational[NonNegativeFloat | None] = None
    """Filled in from the top-level `max_cost`."""

    @field_validator("base_url")
    @classmethod
    def _plain_address(cls, url: str) -> str:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise ValueError("give an address such as http://localhost:8000/v1")
        if parts.username or parts.password or parts.query:
            raise ValueError("the address is recorded, so put the key in `api_key_env`'s variable")
        return url.rstrip("/")

    @property
    def reasons(self) -> bool:
        if self.reasoning is not None:
            return self.reasoning
        return self.reasoning_effort is not None or bool(_REASONING_NAME.match(self.id))

    @property
    def key_variable(self) -> str | None:
        """Where the key is. A key meant for OpenAI never goes to another server unasked."""
        if self.api_key_env:
            return self.api_key_env
        if self.azure_api_version:
            return "AZURE_OPENAI_API_KEY"
        return "OPENAI_API_KEY" if self.base_url in (OPENAI_URL, _default_url()) else None
