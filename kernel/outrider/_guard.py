"""The address guard: which addresses may be connected to."""

import ipaddress
import socket
import time
from collections.abc import Awaitable, Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address

import anyio

from ._errors import AddressRefusedError, OutriderError
from ._network import use_network
from ._proxies import Proxies

Resolver = Callable[[str, int], Awaitable[Sequence[str]]]

# Cloud metadata services that live outside the link-local ranges.
_METADATA = {ipaddress.ip_address(text) for text in ("100.100.100.200", "fd00:ec2::254")}
_CARRY_IPV4 = [ipaddress.ip_network(text) for text in ("64:ff9b::/96", "::ffff:0:0/96")]
# Clash, sing-box and Surge answer every look-up from this range, and route by the name.
_FAKE_ADDRESSES = ipaddress.ip_network("198.18.0.0/15")
# Behind a proxy the local resolver may never answer, which must not cost every request its time.
_LOOKUP_SECONDS, _SILENT_RESOLVER_SECONDS, _MAX_SILENT_NAMES = 2.0, 60.0, 1000


@dataclass(frozen=True)
class Route:
    """How to reach a site: through `proxy` by its name, or else at one of `addresses`."""

    addresses: Sequence[str] = ()
    proxy: str | None = None


async def _system_resolver(host: str, port: int) -> list[str]:
    found = await anyio.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(str(entry[4][0]) for entry in found))


def _destination(text: str) -> IPv4Address | IPv6Address:
    """Return where packets end up: some IPv6 addresses only wrap an IPv4 one."""
    address = ipaddress.ip_address(text.partition("%")[0])
    if isinstance(address, IPv6Address):
        if any(address in network for network in _CARRY_IPV4):
            return IPv4Address(address.packed[-4:])
        return address.sixtofour or address
    return address


class Guard:
    def __init__(
        self,
        allowed: Iterable[str] = (),
        resolver: Resolver | None = None,
        proxies: Proxies | None = None,
    ) -> None:
        self._resolver = resolver or _system_resolver
        self._proxies = proxies
        self._silent_until: dict[str, float] = {}
        self._names: set[str] = set()
        self._networks: list[ipaddress.IPv4Network | ipaddress.IPv6Network] = []
        for entry in allowed:
            try:
                self._networks.append(ipaddress.ip_network(entry.strip("[]"), strict=False))
            except ValueError:
                self._names.add(entry.lower().rpartition("://")[2].rstrip("/"))

    def proxy_for(self, scheme: str, host: str, port: int) -> str | None:
        return self._proxies.for_host(scheme, host, port) if self._proxies else None

    async def route(self, scheme: str, host: str, port: int, *, trusted: bool = False) -> Route:
        """Return the way to a site, or refuse it."""
        proxy = self.proxy_for(scheme, host, port)
        if proxy is None:
            return Route(await self.resolve(host, port, trusted=trusted))
        await use_network()
        addresses = await self._look_up_briefly(host, port)
        # The proxy may pick any of the addresses, so one that is refused refuses the name.
        for address in addresses:
            if refusal := self._refusal(host, port, address, trusted):
                raise refusal
        if addresses and all(_destination(address).is_loopback for address in addresses):
            return Route(addresses)
        return Route(proxy=proxy)

    async def resolve(self, host: str, port: int, *, trusted: bool = False) -> list[str]:
        """Return the addresses of `host` that may be used. Connect to these, never to the name."""
        await use_network()
        addresses = await self._look_up(host, port)
        if not addresses:
            hint = (
                "Check the spelling of the address, and that this machine is online. "
                "If it needs a proxy, `outrider doctor` shows which addresses get one."
            )
            raise OutriderError("fetch_failed", f"The host {host} was not found.", hint)
        refusals = {address: self._refusal(host, port, address, trusted) for address in addresses}
        if usable := [address for address, refusal in refusals.items() if refusal is None]:
            return usable
        raise next(refusal for refusal in refusals.values() if refusal)

    async def _look_up(self, host: str, port: int) -> list[str]:
        with suppress(ValueError):
            return [str(ipaddress.ip_address(host))]
        try:
            return list(await self._resolver(host, port))
        except (OSError, UnicodeError):
            return []

    async def _look_up_briefly(self, host: str, port: int) -> list[str]:
        if self._silent_until.get(host, 0) > time.monotonic():
            return []
        with anyio.move_on_after(_LOOKUP_SECONDS):
            return await self._look_up(host, port)
        if len(self._silent_until) >= _MAX_SILENT_NAMES:
            self._silent_until.clear()
        self._silent_until[host] = time.monotonic() + _SILENT_RESOLVER_SECONDS
        return []

    def _refusal(self, host: str, port: int, text: str, trusted: bool) -> OutriderError | None:
        address, name = _destination(text), host.lower().rstrip(".")
        if address.is_link_local or address in _METADATA:
            message = f"{host} is a link-local or cloud metadata address."
            hint = "These are never fetched, and no setting allows them."
            return AddressRefusedError("ssrf_metadata", message, hint, status=400)
        public = address.is_global and not (address.is_multicast or address.is_reserved)
        listed = name in self._names or f"{name}:{port}" in self._names
        if public or trusted or listed or any(address in network for network in self._networks):
            return None
        if address in _FAKE_ADDRESSES and host != text:
            message = (
                f"{host} resolves to {text}, one of the fake addresses that some VPNs and proxy "
                "apps give to every name."
            )
            hint = f"If you use one, {self._how_to_allow(str(_FAKE_ADDRESSES))}."
        else:
            message = f"{host} is a loopback or private address."
            hint = f"If you trust it, {self._how_to_allow(host)}."
        return AddressRefusedError("ssrf_private_target", message, hint, status=400)

    def _how_to_allow(self, entry: str) -> str:
        if self._names or self._networks:
            return f"add {entry} to the list that `outrider config set allow_private` holds"
        return f"run `outrider config set allow_private {entry}`"
