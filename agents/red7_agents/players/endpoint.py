"""`llm:MODEL`: a language model behind an OpenAI-compatible endpoint."""

import os
import re

from red7_agents.players.text import TextAgent
from red7_env import Red7Error

CONCURRENCY = 16

_MAX_CAUSE_LENGTH = 300


class EndpointError(Red7Error):
    """A request has failed. That says nothing about the model's play, so it is no loss."""

    result: object = None
    """From `evaluate`: the `Result` of the deals that were finished, if any."""


def endpoint_agent(model: str) -> TextAgent:
    return TextAgent(Endpoint(model), concurrency=CONCURRENCY)


class Endpoint:
    """From a prompt to a reply. The `openai` package reads its variables, and retries requests."""

    def __init__(self, model: str) -> None:
        if not model:
            raise Red7Error("llm: needs a model's name after the colon, as in llm:qwen3")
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
        self._model = model

    def __call__(self, prompt: str) -> str:
        try:
            answer = self._client.chat.completions.create(
                model=self._model, messages=[{"role": "user", "content": prompt}]
            )
        except Exception as error:
            cause = self._cause(error)
        else:
            try:
                reply: object = answer.choices[0].message.content or ""
            except (AttributeError, LookupError, TypeError):
                reply = None
            if isinstance(reply, str):
                return reply
            cause = "its answer is not a chat completion"
        # Out here, the error keeps no link to the client's, which holds the key.
        raise EndpointError(f"the endpoint failed: {cause}")

    def _cause(self, error: Exception) -> str:
        if getattr(error, "status_code", None) == 401:  # the answer may quote a part of the key
            return "it refused OPENAI_API_KEY (status 401)"
        words = f"{type(error).__name__}: {error} {error.__cause__ or ''}"
        if hasattr(error, "status_code"):
            words = f"status {error.status_code}: {getattr(error, 'body', '')}"
        return " ".join(words.replace(self._client.api_key, "***").split())[:_MAX_CAUSE_LENGTH]
