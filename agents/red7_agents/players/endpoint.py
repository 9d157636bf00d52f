"""`llm:MODEL`: a language model behind an OpenAI-compatible endpoint."""

import json
import os
import re
from contextlib import suppress
from functools import partial
from typing import Any

from red7_agents.players.text import MAX_CONCURRENCY, CutOffError, TextAgent
from red7_env import Red7Error
from red7_env.errors import quote, real_number, whole_number

CONCURRENCY = 16

_SETTINGS: dict[str, Any] = {
    "concurrency": partial(whole_number, low=1, high=MAX_CONCURRENCY),
    "temperature": partial(real_number, zero_too=True),
    "seed": partial(whole_number, low=0, high=2**63 - 1),
    "max_tokens": partial(whole_number, low=1, high=10**9),
    "max_completion_tokens": partial(whole_number, low=1, high=10**9),
}
_BEFORE_A_SETTING = re.compile(r"\+(?=[\w -]+[:=])")  # a model's own name may have a plus
# With the client's backoff these outlast a minute, the usual span of a rate limit.
_RETRIES_WHILE_BUSY = 14
_FAILED = ("error", "abort", "insufficient_system_resource")
_CUT_OFF = ("length", "model_length", "content_filter")
_MAX_CAUSE_LENGTH = 300


class EndpointError(Red7Error):
    """A request has failed. That says nothing about the model's play, so it is no loss."""

    result: object = None
    """From `evaluate`: the `Result` of the deals that were finished, if any."""


def endpoint_agent(name: str) -> TextAgent:
    """From a model's name with any settings, as in `qwen3+temperature:0+concurrency:1`."""
    model, *parts = map(str.strip, _BEFORE_A_SETTING.split(name))
    if not model:
        raise Red7Error("llm: needs a model's name after the colon, as in llm:qwen3")
    if len(settings := dict(map(_setting, parts))) < len(parts):
        raise Red7Error(f"llm:{model} is given one setting twice")
    return EndpointAgent(model, **settings)


def _setting(text: str) -> tuple[str, Any]:
    name, _, value = map(str.strip, text.partition(":"))
    if (name := name.lower().replace("-", "_")) not in _SETTINGS:
        raise Red7Error(
            f"{quote(text)} is no setting of llm:MODEL: write +NAME:VALUE, with one of "
            f"{', '.join(_SETTINGS)}"
        )
    number: object = value
    with suppress(ValueError):
        number = int(value) if value.isdecimal() else float(value)
    return name, _SETTINGS[name](number, name)


class EndpointAgent(TextAgent):
    """The `openai` package reads its variables, and retries. `settings` go into each request."""

    def __init__(self, model: str, concurrency: int = CONCURRENCY, **settings: Any) -> None:
        try:
            import openai
        except ImportError:
            raise Red7Error(
                "llm:MODEL needs the llm extra: run pip install '.[llm]' in the project's folder"
            ) from None
        # A key that cannot go in a header would be quoted in the client's error.
        if not re.fullmatch(r"[!-~]+", os.environ.get("OPENAI_API_KEY", "")):
            raise Red7Error(
                "llm:MODEL needs OPENAI_API_KEY, in plain characters with no spaces, and "
                "OPENAI_BASE_URL for a server of your own. If that takes no key, any word will do"
            )
        try:
            self._client = openai.OpenAI()
        except Exception as error:  # its HTTP library has errors of its own
            raise Red7Error(f"cannot use OPENAI_BASE_URL: {type(error).__name__}") from None
        super().__init__(self._reply_to, concurrency=concurrency)
        self._in_threads = True  # so that a wait for the server can always be stopped
        self._request = {"model": model, **settings}
        self._busy = openai.RateLimitError, openai.InternalServerError

    def _reply_to(self, prompt: str) -> str:
        try:
            answer = json.loads(self._post([{"role": "user", "content": prompt}]))
        except Exception as error:
            cause = _cause_of(error)
        else:
            if not (cause := _failure_in(answer)):
                return _reply_in(answer["choices"][0])
        # Out here, the error keeps no link to the client's, which holds the key.
        cause = " ".join(cause.replace(self._client.api_key, "***").split())
        raise EndpointError(f"the endpoint failed: {cause[:_MAX_CAUSE_LENGTH]}")

    def _post(self, messages: Any) -> str:
        """Only a busy server gets many retries, so that a wrong address fails at once."""
        request: Any = self._request | {"messages": messages}
        with suppress(*self._busy):
            return str(self._client.chat.completions.with_raw_response.create(**request).text)
        patient = self._client.with_options(max_retries=_RETRIES_WHILE_BUSY)
        return str(patient.chat.completions.with_raw_response.create(**request).text)


def _cause_of(error: Exception) -> str:
    if not hasattr(error, "status_code"):
        return f"{type(error).__name__}: {error} {error.__cause__ or ''}"
    if error.status_code == 401:  # the answer may quote a part of the key
        return "it refused OPENAI_API_KEY (status 401)"
    return f"status {error.status_code}: {getattr(error, 'body', '')}"


def _failure_in(answer: Any) -> str:
    """Some providers report a failure with status 200."""
    match answer:
        case {"error": error} if error:
            return f"its answer is an error: {error}"
        case {"choices": [{"error": error}, *_]} if error:
            return f"its answer is an error: {error}"
        case {"choices": [{"finish_reason": reason}, *_]} if reason in _FAILED:
            return f"its answer has the finish_reason {reason!r}"
        case {"choices": [{"message": dict(message)}, *_]}:
            content = message.get("content") or ""
            parts = isinstance(content, list) and all(isinstance(it, dict) for it in content)
            if parts or isinstance(content, str):
                return ""
    return "its answer is not a chat completion"


def _reply_in(choice: dict[str, Any]) -> str:
    content = choice["message"].get("content")
    if content is None or choice.get("finish_reason") in _CUT_OFF:
        raise CutOffError("it was cut off before its end")
    if isinstance(content, list):  # other parts hold its thinking
        return "".join(str(part.get("text")) for part in content if part.get("type") == "text")
    return str(content)
