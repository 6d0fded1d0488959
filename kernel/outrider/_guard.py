"""The address guard: which addresses may be connected to."""

import ipaddress
import socket
from collections.abc import Awaitable, Callable, Iterable, Sequence
from ipaddress import IPv4Address, IPv6Address

import anyio

from ._errors import OutriderError
from ._network import require_network

Resolver = Callable[[str, int], Awaitable[Sequence[str]]]

# Cloud metadata services that live outside the link-local ranges.
_METADATA = {ipaddress.ip_address(text) for text in ("100.100.100.200", "fd00:ec2::254")}
_CARRY_IPV4 = [ipaddress.ip_network(text) for text in ("64:ff9b::/96", "::ffff:0:0/96")]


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
    def __init__(self, allowed: Iterable[str] = (), resolver: Resolver | None = None) -> None:
        self._resolver = resolver or _system_resolver
        self._names: set[str] = set()
        self._networks: list[ipaddress.IPv4Network | ipaddress.IPv6Network] = []
        for entry in allowed:
            try:
                self._networks.append(ipaddress.ip_network(entry.strip("[]"), strict=False))
            except ValueError:
                self._names.add(entry.lower().rpartition("://")[2].rstrip("/"))

    async def resolve(self, host: str, port: int, *, trusted: bool = False) -> list[str]:
        """Return the addresses of `host` that may be used. Connect to these, never to the name."""
        require_network()
        try:
            addresses = [str(ipaddress.ip_address(host))]
        except ValueError:
            addresses = await self._look_up(host, port)
        name = host.lower().rstrip(".")
        trusted = trusted or name in self._names or f"{name}:{port}" in self._names
        refusals = {address: self._refusal(host, address, trusted) for address in addresses}
        if usable := [address for address, refusal in refusals.items() if refusal is None]:
            return usable
        raise next(refusal for refusal in refusals.values() if refusal)

    async def _look_up(self, host: str, port: int) -> list[str]:
        try:
            addresses = list(await self._resolver(host, port))
        except (OSError, UnicodeError):
            addresses = []
        if not addresses:
            hint = "Check the spelling of the address, and that this machine is online."
            raise OutriderError("fetch_failed", f"The host {host} was not found.", hint)
        return addresses

    def _refusal(self, host: str, text: str, trusted: bool) -> OutriderError | None:
        address = _destination(text)
        if address.is_link_local or address in _METADATA:
            message = f"{host} is a link-local or cloud metadata address."
            hint = "These are never fetched, and no setting allows them."
            return OutriderError("ssrf_metadata", message, hint, status=400)
        public = address.is_global and not (address.is_multicast or address.is_reserved)
        if public or trusted or any(address in network for network in self._networks):
            return None
        message = f"{host} is a loopback or private address."
        hint = f"If you trust it, run `outrider config set allow_private {host}`."
        return OutriderError("ssrf_private_target", message, hint, status=400)
