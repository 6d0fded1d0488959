"""Anthropic's Messages API."""

from outrider import LLM, Host, Reply, clean_url, hookimpl
from outrider_lib_core.llm import body_of, failed, post, with_room_to_think
from outrider_lib_core.settings import LLM_API_KEY, LLM_BASE_URL, LLM_MODEL, LLM_PROVIDER

_ENDINGS = {
    "max_tokens": "its reply was cut off",
    "model_context_window_exceeded": "its reply was cut off",
    "refusal": "it refused",
}


class Anthropic(LLM):
    name = "anthropic"

    def __init__(self, host: Host) -> None:
        self._host = host

    def lacks(self) -> str | None:
        chosen = self._host.settings[LLM_PROVIDER].lower() == self.name
        return None if chosen else "being chosen: run `outrider config set llm_provider anthropic`"

    async def complete(self, system: str, prompt: str, max_tokens: int) -> str:
        settings = self._host.settings
        if not (settings[LLM_MODEL] and settings[LLM_API_KEY]):
            raise failed("LLM_MODEL and LLM_API_KEY must both be set")
        base = (
            clean_url(settings[LLM_BASE_URL] or "api.anthropic.com").rstrip("/").removesuffix("/v1")
        )
        headers = {"x-api-key": settings[LLM_API_KEY], "anthropic-version": "2023-06-01"}
        messages = [{"role": "user", "content": prompt}]
        body = {"model": settings[LLM_MODEL], "system": system, "messages": messages}

        async def send(limit: int) -> Reply:
            limited = body | {"max_tokens": limit}
            return await post(self._host, f"{base}/v1/messages", headers, limited)

        message = body_of(await with_room_to_think(send, max_tokens))
        if message["stop_reason"] in _ENDINGS:
            raise failed(_ENDINGS[message["stop_reason"]])
        return "".join(block["text"] for block in message["content"] if block["type"] == "text")


@hookimpl
def llms(host: Host) -> list[LLM]:
    return [Anthropic(host)]
