"""The archive and the records of a data folder, for any store that keeps them there."""

import anyio

from outrider import Host

from .archive import SqliteArchive
from .database import Database
from .records import SqliteRecords


class Ledger:
    """Get it with `host.shared(Ledger)`."""

    def __init__(self, host: Host) -> None:
        database = Database(host.settings.data_dir)
        self.archive = SqliteArchive(database)
        self.records = SqliteRecords(database)
        host.on_close(lambda: anyio.to_thread.run_sync(database.close))
