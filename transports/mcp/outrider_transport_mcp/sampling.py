"""The client's own model, for when none is configured. MCP has deprecated this."""

import warnings

from mcp import MCPDeprecationWarning, MCPError, types
from mcp.server.session import ServerSession

from outrider import LLM, OutriderError

warnings.filterwarnings("ignore", "The sampling capability", MCPDeprecationWarning)

# A model's thinking counts against the limit.
_ROOM_TO_THINK = 16_000


class Sampler(LLM):
    name = "mcp_sampling"

    def __init__(self, session: ServerSession, request_id: types.RequestId | None) -> None:
        self._session, self._request_id = session, request_id

    @classmethod
    def offered(
        cls, session: ServerSession, request_id: types.RequestId | None
    ) -> "Sampler | None":
        offers = session.client_capabilities and session.client_capabilities.sampling is not None
        return cls(session, request_id) if offers and session.can_send_request else None

    async def _sample(self, system: str, prompt: str, limit: int) -> types.CreateMessageResult:
        message = types.SamplingMessage(
            role="user", content=types.TextContent(type="text", text=prompt)
        )
        return await self._session.create_message(
            [message], max_tokens=limit, system_prompt=system, related_request_id=self._request_id
        )

    async def complete(self, system: str, prompt: str, max_tokens: int) -> str:
        try:
            try:
                result = await self._sample(system, prompt, max(max_tokens, _ROOM_TO_THINK))
            except MCPError as error:
                # Ask again for a model with a lower limit, but not after a person's refusal.
                if "token" not in error.message.lower():
                    raise
                result = await self._sample(system, prompt, max_tokens)
        except MCPError:
            raise OutriderError("llm_failed", "the client refused") from None
        if result.stop_reason == "maxTokens" or not isinstance(result.content, types.TextContent):
            raise OutriderError("llm_failed", "its reply was cut off")
        return result.content.text
