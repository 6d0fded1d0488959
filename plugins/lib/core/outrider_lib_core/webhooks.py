"""Signed webhooks, and the secret that every process on the store signs them with."""

import hmac
import secrets
import time
from urllib.parse import urlsplit

from outrider import Call, Host, Json, OutriderError, Request, compact, invalid

from .credentials import add_webhook_secret, stored_webhook_secret
from .settings import WEBHOOK_SECRET

__all__ = ["check_webhook", "default_secret", "send_webhook"]

_SECONDS = 10


async def check_webhook(call: Call, url: str) -> None:
    """Raise unless the address guard lets a webhook go there."""
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise invalid("The webhook is no URL.", "Start a webhook with https://.")
    port = parts.port or (443 if parts.scheme == "https" else 80)
    await call.host.guard.route(parts.scheme, parts.hostname, port)


async def default_secret(host: Host) -> str:
    """Return the setting, or else the store's secret, which is made at its first use."""
    known = host.settings[WEBHOOK_SECRET] or await stored_webhook_secret(host)
    return known or await add_webhook_secret(host, secrets.token_hex(32))


async def send_webhook(
    host: Host, url: str, body: Json, delivery_id: str, secret: str | None = None
) -> str | None:
    """Post `body` once, and return why that failed. Each try of one message has the same id."""
    key = secret or await default_secret(host)
    content, now = compact(body).encode(errors="replace"), str(int(time.time()))
    signature = hmac.digest(key.encode(), f"{now}.".encode() + content, "sha256").hex()
    headers = {
        "Content-Type": "application/json",
        "X-Outrider-Delivery": delivery_id,
        "X-Outrider-Timestamp": now,
        "X-Outrider-Signature": f"sha256={signature}",
    }
    request = Request(url, {}, headers, "POST", content, timeout=_SECONDS, follow_redirects=False)
    try:
        status = (await host.http.send(request)).status
    except OutriderError as error:
        return error.message
    return None if 200 <= status < 300 else f"The webhook answered HTTP {status}."
