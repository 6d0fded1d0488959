"""Whose certificates are trusted."""

import sys
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ssl import SSLContext


@cache
def tls_context() -> "SSLContext":
    """Trust what the system trusts, and the usual authorities too, for a system that lists none."""
    import ssl

    import certifi
    import truststore

    if sys.platform == "linux":
        # truststore would read these same files again for each connection, at 20 ms a time.
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.set_default_verify_paths()
    else:
        context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.load_verify_locations(certifi.where())
    return context
