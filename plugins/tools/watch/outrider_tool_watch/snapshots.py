"""The snapshots that a job needs, pinned for as long as it does."""

from outrider import Host, Page, Scope, Version

from .jobs import KIND, Job


async def pin(host: Host, job: Job, page: Page | None = None) -> None:
    """Pin what the job needs, and `page`, which it is about to need."""
    archive, scope = host.store.archive, Scope(job.owner)
    hashes = job.hashes | {page.content_hash} if page else job.hashes
    await archive.pin(job.owner, f"{KIND} {job.id}", hashes)
    # Another call may have evicted it since it was read.
    if page and not await archive.snapshots(scope, page.content_hash):
        await archive.load([Version(scope, page, page.fetched_at, page.fetched_at, current=False)])


async def release_unneeded(host: Host, owner: str, job_id: str) -> None:
    stored = await host.store.records.get(owner, KIND, job_id)
    hashes = Job.from_json(stored).hashes if stored else set()
    await host.store.archive.pin(owner, f"{KIND} {job_id}", hashes)


async def find(host: Host, job: Job, content_hash: str | None) -> Page | None:
    """Several addresses and views may share a text; the job's own has the right source."""
    if content_hash is None:
        return None
    pages = await host.store.archive.snapshots(Scope(job.owner), content_hash)
    view = f"selector {job.selector}" if job.selector else ""
    return max(pages, key=lambda page: (page.view == view, page.url == job.url), default=None)
