"""`outrider secret` and `outrider logout`."""

from argparse import Namespace

from outrider import Host

from .credentials import remove_login
from .webhooks import default_secret


async def secret(host: Host, options: Namespace) -> int:
    print(await default_secret(host))
    return 0


async def logout(host: Host, options: Namespace) -> int:
    await remove_login(host)
    print("No login is stored now. Pages that were read with one stay until they are cleared.")
    return 0
