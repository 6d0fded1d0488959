"""The cheapest tier: one plain HTTP request."""

from dataclasses import replace

from outrider import VERSION, FetchTier, Host, Reply, Visit, hookimpl

_HEADERS = {
    "user-agent": f"Mozilla/5.0 (compatible; Outrider/{VERSION})",
    "accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8",
    "accept-language": "en-US,en;q=0.9,*;q=0.5",
}


class Http(FetchTier):
    name = "http"
    priority = 10

    def __init__(self, host: Host) -> None:
        self._host = host

    async def fetch(self, visit: Visit) -> Reply:
        headers = _HEADERS | {name.lower(): value for name, value in visit.request.headers.items()}
        return await self._host.http.send(replace(visit.request, headers=headers))


@hookimpl
def fetch_tiers(host: Host) -> list[FetchTier]:
    return [Http(host)]
