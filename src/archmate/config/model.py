"""One language model: where it is, what it can do and what it costs."""

import json
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal
from urllib.parse import urlsplit

from archmate.errors import ConfigError

_HOSTED = {
    "openai": ("https://api.openai.com/v1", "OPENAI_API_KEY"),
    "anthropic": ("https://api.anthropic.com", "ANTHROPIC_API_KEY"),
}
_UNSET = -1
_OLLAMA_PORT = ":11434"


@dataclass(frozen=True)
class Model:
    model: str
    """The name that the server knows it by."""
    base_url: str | None = None
    provider: Literal["openai", "anthropic"] = "openai"
    api_key_env: str | None = None
    fallback: Sequence[str] = ()
    timeout: float = 120
    """Seconds to wait for the first piece of a reply, and for each piece after it."""
    connect_timeout: float = 10
    retries: int = 2
    context_tokens: int = _UNSET
    """By default 8192, or at Ollama's port the 4096 that it gives on most machines."""
    max_output_tokens: int | None = None
    tools: bool = True
    json_schema: bool = True
    input_price: float | None = None
    """For a million tokens, as is `output_price`."""
    output_price: float | None = None
    parameters: Mapping[str, object] = field(default_factory=dict)
    """Further fields for the body of Archmate's own requests, such as `temperature`."""

    def __post_init__(self) -> None:
        if self.context_tokens == _UNSET:
            object.__setattr__(self, "context_tokens", 4096 if _OLLAMA_PORT in self.address else 8192)

    @property
    def address(self) -> str:
        address = (self.base_url or _HOSTED[self.provider][0]).strip().rstrip("/")
        # Anthropic's paths begin with /v1, and people also write that in the address.
        return address.removesuffix("/v1") if self.provider == "anthropic" else address

    @property
    def host(self) -> str:
        return urlsplit(self.address).netloc

    @property
    def hosted(self) -> bool:
        """It is at its provider's own address."""
        return self.address == _HOSTED[self.provider][0]

    @property
    def key_variable(self) -> str | None:
        """Unless one is named, a provider's usual key goes to that provider's own address and to no other."""
        return self.api_key_env or (_HOSTED[self.provider][1] if self.hosted else None)

    @property
    def key(self) -> str:
        return os.environ.get(self.key_variable or "", "").strip()

    def cost(self, input_tokens: int, output_tokens: int) -> float | None:
        if self.input_price is None and self.output_price is None:
            return None
        return (input_tokens * (self.input_price or 0) + output_tokens * (self.output_price or 0)) / 1e6

    def check(self, place: str) -> None:
        """No message repeats an address or a key, since either may hold a secret."""
        if not self.model.strip():
            raise ConfigError(f"{place}.model is empty.")
        if not _is_plain_url(self.address):
            raise ConfigError(
                f"The base URL of {place} must look like http://127.0.0.1:11434/v1, with no password and no query."
            )
        for name in ("timeout", "connect_timeout", "context_tokens", "max_output_tokens"):
            if getattr(self, name) == 0:
                raise ConfigError(f"{place}.{name} must be above 0.")
        if taken := sorted(self.parameters.keys() & {"model", "messages", "stream"}):
            raise ConfigError(f"{place}.parameters cannot set {taken[0]}.")
        try:
            json.dumps(dict(self.parameters), allow_nan=False)
        except (TypeError, ValueError):
            raise ConfigError(f"{place}.parameters can hold only what JSON can.") from None
        if variable := self.key_variable:
            shown = variable if re.fullmatch("[A-Z0-9_]+|[A-Za-z_]+", variable) else "that api_key_env names"
            if not self.key:
                raise ConfigError(f"{place} needs a key, but the environment variable {shown} is not set.")
            if not re.fullmatch("[!-~]+", self.key):
                raise ConfigError(f"The key of {place}, in the variable {shown}, holds a space or a non-ASCII sign.")


def _is_plain_url(address: str) -> bool:
    try:
        url = urlsplit(address)
        complete = url.scheme in ("http", "https") and bool(url.hostname) and url.port != 0
    except ValueError:
        return False
    return complete and "@" not in url.netloc and not re.search(r"[\s?#\0-\x1f]", address)
