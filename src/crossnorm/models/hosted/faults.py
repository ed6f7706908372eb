"""Which of a server's errors pass, which concern one prompt, and which end the job."""

import re
from typing import Any

from crossnorm.config.hosted import HostedSpec
from crossnorm.errors import UserError
from crossnorm.models.requests import Status

_NO_CREDIT = ("insufficient_quota", "billing_hard_limit_reached", "billing_not_active")
_FILTERED = ("content_filter", "content_policy_violation", "invalid_prompt")
_TOO_LONG = re.compile(r"context[ _](length|size|window)|maximum model length|string_above_max")


class PassingError(Exception):
    """Another try may succeed. `billed` is set where the server may have done the work."""

    def __init__(self, cause: str, *, wait: float = 0, billed: bool = False) -> None:
        super().__init__(cause)
        self.wait, self.billed = wait, billed


class RejectedPrompt(UserError):
    """The server will never answer this prompt, though it answers others."""

    def __init__(self, cause: str, status: Status) -> None:
        super().__init__(cause)
        self.status = status


def fault(spec: HostedSpec, status: int, body: Any, *, key: str, wait: float = 0) -> Exception:
    """The exception for an error response."""
    error = body.get("error", body) if isinstance(body, dict) else body
    error = error if isinstance(error, dict) else {"message": error}
    code = error.get("code") or error.get("type")
    said = str(error.get("message") or error or "")
    said = (said.replace(key, "***") if key else said)[:400]
    cause = f"{spec.id} at {spec.base_url} answered {status}: {said}"
    if status == 401:
        # The server's words are left out, as they quote part of the key.
        advice = f"Check {spec.key_variable}." if key else "Name its variable in `api_key_env`."
        return UserError(f"{spec.base_url} needs a valid API key for {spec.id}. {advice}")
    if status == 402 or code in _NO_CREDIT:
        return UserError(f"The quota is spent. {cause}\nAdd credit, and run again to go on.")
    if status in (404, 410) or code == "model_not_found":
        return UserError(f"{cause}\nThe model is retired, or `id` or `base_url` is wrong.")
    if status in (408, 409, 429) or status >= 500:
        return PassingError(cause, wait=wait)
    if code in _FILTERED:
        return RejectedPrompt(cause, "filtered")
    if _TOO_LONG.search(f"{code} {said}".lower()):
        return RejectedPrompt(cause, "too_long")
    if code in ("unsupported_parameter", "unsupported_value") and not spec.reasons:
        return UserError(f"{cause}\nIf it is a reasoning model, set `reasoning: true`.")
    return UserError(cause)
