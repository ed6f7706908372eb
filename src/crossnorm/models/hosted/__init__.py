"""Models behind an OpenAI-compatible API."""

from crossnorm.models.hosted.model import HostedModel

__all__ = ["HostedModel"]
