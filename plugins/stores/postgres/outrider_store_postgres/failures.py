"""Say what is wrong with a database, and never its password."""

from urllib.parse import urlsplit

import asyncpg

from outrider import OutriderError

_URL_FORM = "postgresql://USER:PASSWORD@HOST:5432/NAME"
_DISK_FULL = "53100"
_LOST = ("08", "57P")
_UNREACHABLE = "Try again shortly. If it lasts, start PostgreSQL or correct DATABASE_URL."
_INCOMPLETE = "Restore the schema `outrider` from a backup, or drop it and restart Outrider."
# By the start of the SQLSTATE. Any other is the fault of a statement, not of the database.
_REMEDIES = {
    "08": _UNREACHABLE,
    "25006": "Point DATABASE_URL at the primary server, not at a read-only one.",
    "25P03": "Try again.",
    "28": "Correct the user and password in DATABASE_URL, or allow them in pg_hba.conf.",
    "3D": "Make it with `createdb`, or correct its name in DATABASE_URL.",
    "3F": _INCOMPLETE,
    "40": "Try again.",
    "42501": "Make the user in DATABASE_URL the owner of the database and its schema `outrider`.",
    "42P01": _INCOMPLETE,
    "53300": "Raise the server's max_connections, or lower DATABASE_CONNECTIONS.",
    "53": "Give the server more memory, or try again.",
    "55P03": "Try again.",
    "57": _UNREACHABLE,
    "58": "See the server's log.",
    "XX": "See the server's log, and restore a backup if the database is damaged.",
}


def unavailable(message: str, hint: str) -> OutriderError:
    return OutriderError("store_unavailable", message, hint, status=503)


def bad_url() -> OutriderError:
    hint = f"Write it as {_URL_FORM}, with any of @ : / ? # % in the password percent-encoded."
    return unavailable("DATABASE_URL is not the address of a PostgreSQL database.", hint)


def location_of(url: str) -> str:
    """Return the part of a database's address that may be shown."""
    if not url:
        hint = f"Run `outrider config set database_url {_URL_FORM}`, or choose another store."
        raise unavailable("The postgres store needs the setting DATABASE_URL.", hint)
    try:
        parts = urlsplit(url)
    except ValueError:
        raise bad_url() from None
    # A stray delimiter would make a piece of the password pass for the host or the name.
    is_ambiguous = url.count("@") > min(parts.netloc.count("@"), 1)
    if parts.scheme not in ("postgres", "postgresql") or is_ambiguous:
        raise bad_url()
    return parts.netloc.rpartition("@")[2] + parts.path


def is_lost(error: BaseException) -> bool:
    """Say whether a connection ended, so that a new one may do better."""
    if isinstance(error, asyncpg.PostgresError):
        return str(error.sqlstate).startswith(_LOST)
    if isinstance(error, ValueError | TimeoutError):
        return False
    return isinstance(error, OSError | asyncpg.InterfaceError | asyncpg.InternalClientError)


def explain(error: BaseException, location: str) -> OutriderError | None:
    """Return None if the database is not at fault."""
    subject = f"The PostgreSQL database {location}"
    cause = str(error).partition("\n")[0][:200].rstrip(".")
    if isinstance(error, TimeoutError):
        return unavailable(f"{subject} did not answer in time.", _UNREACHABLE)
    if is_lost(error):
        return unavailable(f"{subject} cannot be reached: {cause}.", _UNREACHABLE)
    if not isinstance(error, asyncpg.PostgresError):
        return None
    if error.sqlstate == _DISK_FULL:
        hint = "Free some space on the database's server. What was stored before is intact."
        return OutriderError("disk_full", f"{subject} has a full disk: {cause}.", hint, status=507)
    for start, remedy in _REMEDIES.items():
        if str(error.sqlstate).startswith(start):
            return unavailable(f"{subject} cannot be used: {cause}.", remedy)
    return None
