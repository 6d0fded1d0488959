# /// script
# dependencies = ["langchain-mcp-adapters"]
# ///
"""Outrider's tools as LangChain tools: `uv run with_langchain.py http://127.0.0.1:3333/mcp`."""

import asyncio
import os
import sys

from langchain_mcp_adapters.client import MultiServerMCPClient


async def main(url: str) -> None:
    headers = {"Authorization": f"Bearer {os.environ.get('OUTRIDER_API_TOKEN')}"}
    server = {"transport": "streamable_http", "url": url, "headers": headers}
    tools = await MultiServerMCPClient({"outrider": server}).get_tools()
    # Give `tools` to an agent, or call one yourself.
    search = next(tool for tool in tools if tool.name == "search")
    print(await search.ainvoke({"query": ["postgres partial index"]}))


asyncio.run(main(sys.argv[1]))
