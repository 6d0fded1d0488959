"""The second tier: plain requests with a browser's TLS handshake and headers."""

from outrider import FetchTier, Host, Reply, Visit, hookimpl


class Tls(FetchTier):
    name = "tls"
    priority = 20
    kind = "tls-impersonation"
    impersonates = True

    def __init__(self, host: Host) -> None:
        self._host = host

    async def fetch(self, visit: Visit) -> Reply:
        from .transport import CurlTransport

        return await self._host.http.send(visit.request, via=CurlTransport(self._host.guard))


@hookimpl
def fetch_tiers(host: Host) -> list[FetchTier]:
    return [Tls(host)]
