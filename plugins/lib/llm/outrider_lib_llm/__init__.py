"""The optional language model: its settings, what providers share, and checked uses of it."""

from typing import Any

from outrider import Host, OutriderError, Reply, Request, Setting, compact, hookimpl

LLM_PROVIDER = Setting("LLM_PROVIDER", "", "openai, anthropic, ollama, gemini or groq.")
LLM_MODEL = Setting("LLM_MODEL", "", "The model; for a local server, by default its first.")
LLM_BASE_URL = Setting(
    "LLM_BASE_URL", "", "The address of an OpenAI-compatible or Anthropic server."
)
LLM_API_KEY = Setting("LLM_API_KEY", "", "The provider's key.", True)
LLM_TIMEOUT = Setting("LLM_TIMEOUT", 30.0, "Seconds to wait for one answer of the model.")
LLM_MAX_CALLS = Setting("LLM_MAX_CALLS", 4, "The most calls to the model for one request.")

_CAUSES = {
    401: "its key was refused",
    403: "its key was refused",
    404: "it has no such model",
    429: "its rate limit was reached",
}


def failed(cause: str) -> OutriderError:
    return OutriderError("llm_failed", cause, "See the LLM settings.")


async def post(host: Host, url: str, headers: dict[str, str], body: object) -> Reply:
    request = Request(
        url,
        headers=headers | {"Content-Type": "application/json"},
        method="POST",
        body=compact(body).encode(),
        timeout=host.settings[LLM_TIMEOUT],
        follow_redirects=False,
        trusted=True,
    )
    return await host.http.send(request)


def body_of(reply: Reply) -> Any:
    """A provider's own words are left out of the error: they may repeat the key."""
    if reply.status != 200:
        raise failed(_CAUSES.get(reply.status, f"it answered HTTP {reply.status}"))
    return reply.json()


@hookimpl
def settings() -> list[Setting[Any]]:
    return [LLM_PROVIDER, LLM_MODEL, LLM_BASE_URL, LLM_API_KEY, LLM_TIMEOUT, LLM_MAX_CALLS]
