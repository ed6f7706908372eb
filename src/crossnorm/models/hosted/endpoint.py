"""Requests to one server: paced, paid for, checked, and tried again."""

import json
import logging
import math
import random
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any, TypeVar

import httpx2
import openai
import tenacity

from crossnorm.config.hosted import HostedSpec
from crossnorm.errors import UserError
from crossnorm.models.hosted.budget import Budget
from crossnorm.models.hosted.chat import Body, Tokens
from crossnorm.models.hosted.faults import PassingError, RateLimited, error_within, fault
from crossnorm.models.hosted.keys import ApiKey
from crossnorm.models.hosted.responses import used_tokens, whole_characters
from crossnorm.models.hosted.served import ServedName
from crossnorm.models.hosted.workers import Stopped, Workers
from crossnorm.store import Store

T = TypeVar("T")
log = logging.getLogger(__name__)


class Endpoint:
    """A connection for one round of work. Use it as a context manager."""

    def __init__(self, spec: HostedSpec, store: Store) -> None:
        self.spec, self.budget, self.key = spec, Budget(spec, store), ApiKey(spec)
        self.client = _connect(spec, self.key.text)
        self._without_telemetry = _telemetry_omitted(self.client)
        self.workers = Workers(spec.concurrency, spec.requests_per_minute)
        self._served = ServedName(spec, store)
        self._reached = False

    def __enter__(self) -> "Endpoint":
        return self

    def __exit__(self, *exception: object) -> None:
        self.client.close()

    def buy(self, path: str, body: Body, bound: Tokens) -> Body:
        """Send one request that costs money."""
        started = self.workers.await_turn()
        with self.budget.charge(bound) as bill:
            try:
                self.workers.sleep(0)
                response = self.call(lambda: self._post(path, body))
                bill.tokens = used_tokens(response, bound)
                self.check(response)
            except (PassingError, UserError, Stopped) as error:
                if isinstance(error, RateLimited):
                    self.workers.slow_down(started, error.wait)
                if bill.tokens == bound and not getattr(error, "billed", False):
                    bill.tokens = Tokens(0)
                raise
        self.workers.speed_up()
        return response

    def check(self, response: Body) -> None:
        """Raise the error within a response, or one for a response from another model."""
        if error := error_within(response):
            raise self.fault(200, error)
        self._served.check(
            whole_characters(self.key.hide_in_reply(str(response.get("model") or "")))
        )

    def call(self, request: Callable[[], T]) -> T:
        """Make one try, and turn the client's errors into ours."""
        try:
            response = request()
        except openai.APIStatusError as error:
            self._reached = True
            delay = _retry_after(error.response.headers)
            raise self.fault(error.status_code, error.body, delay) from None
        except openai.APIConnectionError as error:
            unsent = isinstance(error.__cause__, httpx2.ConnectError | httpx2.ConnectTimeout)
            if unsent and not self._reached:
                raise UserError(
                    f"Cannot connect to {self.spec.base_url} ({error.__cause__}). "
                    "Check `base_url`, that the server is up, and that this node can reach it."
                ) from None
            raise PassingError(f"{self.spec.base_url}: {error}", billed=not unsent) from None
        except (ValueError, RecursionError):
            raise PassingError(f"{self.spec.base_url} sent broken JSON", billed=True) from None
        self._reached = True
        return response

    def fault(self, status: int, body: Any, wait: float = 0) -> Exception:
        return fault(self.spec, status, body, key=self.key, wait=wait)

    def retrying(self, attempt: Callable[[], T]) -> T:
        """Try until no passing error comes. The client's own retries go on at a spent quota."""
        tries, successes = 0, self.workers.successes

        def given_up(state: Any) -> bool:
            nonlocal tries, successes
            # A rate limit is no failure for as long as other requests get through.
            others_pass = successes < (successes := self.workers.successes)
            limited = isinstance(state.outcome.exception(), RateLimited)
            tries = 0 if limited and others_pass else tries + 1
            return tries > self.spec.retries

        def delay(state: Any) -> float:
            backoff = min(60, 0.125 * 2 ** min(tries, 10)) * random.uniform(0.5, 1)
            return float(max(state.outcome.exception().wait, backoff))

        return tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(PassingError),
            stop=given_up,
            wait=delay,
            sleep=self.workers.sleep,
            before_sleep=_log_retry,
            reraise=True,
        )(attempt)

    def _post(self, path: str, body: Body) -> Body:
        # The plain call skips the client's typed copies, which cost more than the request.
        response = self.client.post(
            path, body=body, cast_to=httpx2.Response, options={"headers": self._without_telemetry}
        )
        if "html" in response.headers.get("content-type", "") and not self._reached:
            raise UserError(f"{self.spec.base_url} does not answer in JSON. Check `base_url`.")
        # As text, a character that was cut in half is replaced and the rest can be read.
        parsed = json.loads(response.text, strict=False)
        return parsed if isinstance(parsed, dict) else {"error": parsed or "an empty response"}


def _connect(spec: HostedSpec, key: str) -> openai.OpenAI:
    limits = httpx2.Limits(max_connections=None, max_keepalive_connections=spec.concurrency)
    options: dict[str, Any] = {
        "api_key": key or "none",
        "max_retries": 0,
        "timeout": httpx2.Timeout(spec.timeout, connect=15),
        "http_client": openai.DefaultHttpxClient(limits=limits),
    }
    if spec.azure_api_version:
        return openai.AzureOpenAI(
            azure_endpoint=spec.base_url, api_version=spec.azure_api_version, **options
        )
    return openai.OpenAI(base_url=spec.base_url, **options)


def _telemetry_omitted(client: openai.OpenAI) -> dict[str, openai.Omit]:
    """The client's headers about itself and this machine. Each takes time to build and check."""
    names = [*client.default_headers, "x-stainless-retry-count", "x-stainless-read-timeout"]
    return {name: openai.omit for name in names if name.lower().startswith("x-stainless-")}


def _retry_after(headers: Mapping[str, str]) -> float:
    """The seconds that the server asks us to wait."""
    for read in (
        lambda: float(headers["retry-after-ms"]) / 1000,
        lambda: float(headers["retry-after"]),
        lambda: parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time(),
    ):
        with suppress(KeyError, ValueError):
            if math.isfinite(seconds := read()):
                return seconds
    return 0


def _log_retry(state: Any) -> None:
    level = logging.WARNING if state.upcoming_sleep > 20 else logging.INFO
    log.log(level, "Trying again in %.1f s: %s", state.upcoming_sleep, state.outcome.exception())
