"""Requests to one server: paced, paid for, tried again, and many at a time."""

import logging
import math
import os
import threading
import time
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any, TypeVar

import httpx2
import openai
import tenacity

from crossnorm.config.hosted import HostedSpec
from crossnorm.errors import UserError
from crossnorm.models.hosted.budget import Budget
from crossnorm.models.hosted.chat import Tokens, used_tokens
from crossnorm.models.hosted.faults import PassingError, fault

T = TypeVar("T")
log = logging.getLogger(__name__)
_BACKOFF = tenacity.wait_random_exponential(multiplier=0.25, max=60)


class _Stopped(Exception):
    """Another request has ended the job."""


class Endpoint:
    """A connection for one round of work. Use it as a context manager."""

    def __init__(self, spec: HostedSpec, budget: Budget) -> None:
        self.spec, self.budget = spec, budget
        self._key = _read_key(spec)
        self.client = _connect(spec, self._key)
        self._reached = False
        self._stopping = threading.Event()
        self._lock = threading.Lock()
        self._next_start = 0.0

    def __enter__(self) -> "Endpoint":
        return self

    def __exit__(self, *exception: object) -> None:
        self.client.close()

    def each(self, work: Callable[[T], None], items: Iterable[T]) -> None:
        """Do the work for all items. After an error, open requests end and no other starts."""
        waiting = iter(list(items))
        errors: list[Exception] = []

        def worker() -> None:
            try:
                for item in waiting:
                    work(item)
            except Exception as error:
                errors.append(error)
                self._stopping.set()

        with ThreadPoolExecutor(self.spec.concurrency) as pool:
            try:
                wait([pool.submit(worker) for _ in range(self.spec.concurrency)])
            finally:
                self._stopping.set()  # also on Ctrl-C
        if errors:
            raise errors[0]

    def buy(self, path: str, body: dict[str, Any], bound: Tokens) -> dict[str, Any]:
        """Send one request that costs money."""
        self._await_turn()
        with self.budget.charge(bound) as bill:
            try:
                self._sleep(0)
                # The plain call skips the client's typed copies, which cost more than the request.
                response = self.call(lambda: self.client.post(path, body=body, cast_to=object))
            except (PassingError, UserError, _Stopped) as error:
                if not getattr(error, "billed", False):
                    bill.tokens = Tokens(0)
                raise
            if not isinstance(response, dict):
                raise UserError(f"{self.spec.base_url} does not answer in JSON. Check `base_url`.")
            bill.tokens = used_tokens(response, bound)
        return response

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
        except ValueError:
            raise PassingError(f"{self.spec.base_url} sent broken JSON", billed=True) from None
        self._reached = True
        return response

    def fault(self, status: int, body: Any, wait: float = 0) -> Exception:
        return fault(self.spec, status, body, key=self._key, wait=wait)

    def retrying(self, attempt: Callable[[], T]) -> T:
        """Try until no passing error comes. The client's own retries go on at a spent quota."""
        return tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(PassingError),
            stop=tenacity.stop_after_attempt(self.spec.retries + 1),
            wait=_delay,
            sleep=self._sleep,
            before_sleep=_log_retry,
            reraise=True,
        )(attempt)

    def _await_turn(self) -> None:
        if rate := self.spec.requests_per_minute:
            with self._lock:
                start = max(time.monotonic(), self._next_start)
                self._next_start = start + 60 / rate
            self._sleep(start - time.monotonic())

    def _sleep(self, seconds: float) -> None:
        if self._stopping.wait(seconds):
            raise _Stopped


def _read_key(spec: HostedSpec) -> str:
    if not spec.key_variable:
        return ""
    key = os.environ.get(spec.key_variable, "").strip()
    if not (key and key.isascii() and key.isprintable()):
        raise UserError(f"{spec.id} needs an API key. Put it in the variable {spec.key_variable}.")
    return key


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


def _delay(state: Any) -> float:
    return max(state.outcome.exception().wait, _BACKOFF(state))


def _log_retry(state: Any) -> None:
    level = logging.WARNING if state.upcoming_sleep > 20 else logging.INFO
    log.log(level, "Trying again in %.1f s: %s", state.upcoming_sleep, state.outcome.exception())
