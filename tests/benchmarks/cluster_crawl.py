"""Crawls on real workers and a real PostgreSQL. Linux only: the sites are on 127.0.0.x.

python tests/benchmarks/cluster_crawl.py [kills] [scale] [spread]
"""

import random
import socket
import socketserver
import struct
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import psutil

sys.path.insert(0, str(Path(__file__).parent.parent))

from harness import environment

from postgres import Cluster
from support import PROGRAM, serving

SO_TIMESTAMPNS = 35
LINKS_PER_PAGE = 10
WORKER_START_SECONDS = 8


@dataclass(frozen=True)
class Hit:
    at: float
    """When the kernel received the request, however late this process came to read it."""
    path: str
    worker: int | None


class Handler(socketserver.BaseRequestHandler):
    def handle(self):
        self.worker = self.server.worker_at(self.client_address)
        with suppress(ConnectionError):
            while self.answer():
                pass

    def answer(self):
        head, stamps, _, _ = self.request.recvmsg(65536, 1024)
        if not head:
            return False
        seconds, nanoseconds = struct.unpack("ll", stamps[0][2])
        path = head.split()[1].decode()
        site = self.server
        site.hits.append(Hit(seconds + nanoseconds / 1e9, path, self.worker))
        body = b"User-agent: *\nAllow: /\n" if path == "/robots.txt" else site.page(int(path[1:]))
        kind = b"plain" if path == "/robots.txt" else b"html"
        start = b"HTTP/1.1 200 OK\r\nContent-Type: text/%b\r\nContent-Length: %d\r\n\r\n"
        self.request.sendall(start % (kind, len(body)) + body)
        return True


class Site(socketserver.ThreadingTCPServer):
    """A tree of pages, each of which takes `latency` seconds."""

    daemon_threads, block_on_close, request_queue_size = True, False, 128

    def __init__(self, number, pages, latency):
        super().__init__((f"127.0.0.{number}", 0), Handler)
        self.socket.setsockopt(socket.SOL_SOCKET, SO_TIMESTAMPNS, 1)
        self.pages, self.latency, self.hits = pages, latency, []
        self.workers = []
        """The processes to tell apart. That is slow, so only one benchmark does it."""
        self.origin = "http://{}:{}".format(*self.server_address)
        threading.Thread(target=self.serve_forever, args=(0.2,), daemon=True).start()

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()

    def worker_at(self, address):
        for number, worker in enumerate(self.workers):
            if any(each.laddr == address for each in psutil.Process(worker.pid).net_connections()):
                return number
        return None

    def page(self, number):
        time.sleep(self.latency)
        first = LINKS_PER_PAGE * number + 1
        children = range(first, min(first + LINKS_PER_PAGE, self.pages))
        links = "".join(f'<a href="/{child}">Weir {child}</a> ' for child in children)
        text = f"<p>{f'Weir {number} of {self.origin} holds back a river. ' * 30}</p>"
        return f"<title>Weir {number}</title><nav>{links}</nav><main>{text}</main>".encode()

    def reads(self):
        return Counter(hit.path for hit in self.hits if hit.path != "/robots.txt")

    def gaps(self):
        return [later - earlier for earlier, later in pairwise(sorted(h.at for h in self.hits))]


class Deployment:
    """A server that does no work itself, and workers, each with its own data folder."""

    def __init__(self, stack, cluster, sites, settings):
        self.stack, self.cluster, self.sites = stack, cluster, sites
        self.url = cluster.new_database()
        self.settings = settings | {
            "STORE": "postgres",
            "DATABASE_URL": self.url,
            "EMBEDDER": "none",
            "ALLOW_PRIVATE": ",".join(site.origin for site in sites),
        }
        self.client = stack.enter_context(serving(self.environment(WORKER_CONCURRENCY=0)))
        self.call("cache", stats=True).raise_for_status()

    def environment(self, **settings):
        folder = self.stack.enter_context(tempfile.TemporaryDirectory())
        return environment(self.sites[0], folder, **self.settings | settings)

    def worker(self):
        env = self.environment()
        process = subprocess.Popen([*PROGRAM, "worker"], env=env, stderr=subprocess.DEVNULL)
        self.stack.callback(process.wait)
        self.stack.callback(process.terminate)
        return process

    def call(self, tool, **arguments):
        return self.client.post(f"/v1/{tool}", json=arguments)

    def crawl(self, site):
        arguments = {"max_pages": site.pages, "max_depth": 10, "force_refresh": True}
        reply = self.call("crawl", url=f"{site.origin}/0", background=True, **arguments)
        return reply.raise_for_status().json()["job_id"]

    def wait(self, job_id):
        while True:
            status = self.call("jobs", action="status", job_id=job_id, wait_seconds=30).json()
            if status["status"] not in ("queued", "running"):
                assert status["status"] == "done", status
                return status

    def statements(self):
        sql = f"""select coalesce(sum(calls), 0) from pg_stat_statements
            join pg_database on oid = dbid where datname = '{self.url.rpartition("/")[2]}'"""
        return int(self.cluster.sql(sql))


@contextmanager
def deployment(cluster, shapes, **settings):
    with ExitStack() as stack:
        sites = [stack.enter_context(Site(n, *shape)) for n, shape in enumerate(shapes, 2)]
        yield Deployment(stack, cluster, sites, settings)


def restart(deployed):
    deployed.cluster.stop()
    during = [deployed.call("cache", stats=True) for _ in range(3)]
    time.sleep(3)
    deployed.cluster.start()
    after = deployed.call("cache", stats=True)
    print("  during the restart:", [reply.status_code for reply in during], during[0].text)
    print("  first call after it:", after.status_code, flush=True)


def kills(cluster, pages=2000, count=10):
    print(f"{pages} pages, {count} kills and a restart", flush=True)
    with deployment(cluster, [(pages, 0.02)]) as deployed:
        [site], worker = deployed.sites, deployed.worker()
        started, job_id = time.monotonic(), deployed.crawl(site)
        step, chance = pages // (count + 2), random.Random(17)
        for event in range(1, count + 2):
            target = event * step + chance.randrange(step // 2)
            while len(site.reads()) < target:
                time.sleep(0.05)
            print(f"  {time.monotonic() - started:.0f} s: {len(site.reads())} read", flush=True)
            if event == count // 2:
                restart(deployed)
            else:
                worker.kill()
                worker = deployed.worker()
        status, reads = deployed.wait(job_id), site.reads()
        twice = sum(times > 1 for times in reads.values())
        print(f"  {time.monotonic() - started:.0f} s; counts {status['counts']}")
        print(f"  {deployed.statements() / pages:.1f} statements a page")
        print("  stored:", deployed.call("cache", stats=True).json()["stats"])
        print(f"  read: {len(reads)}; more than once: {twice} ({twice / pages:.1%})", flush=True)


def timed_crawls(cluster, workers, shapes, delay):
    settings = {"WORKER_CONCURRENCY": 4, "CRAWL_DELAY_MS": round(1000 * delay)}
    with deployment(cluster, shapes, **settings) as deployed:
        processes = [deployed.worker() for _ in range(workers)]
        if len(shapes) == 1:
            deployed.sites[0].workers = processes
        time.sleep(WORKER_START_SECONDS)
        before, started = deployed.statements(), time.monotonic()
        jobs = [deployed.crawl(site) for site in deployed.sites]
        pages = sum(deployed.wait(job_id)["counts"]["pages"] for job_id in jobs)
        seconds, statements = time.monotonic() - started, deployed.statements() - before
        gaps = [gap for site in deployed.sites for gap in site.gaps()]
        readers = Counter(hit.worker for site in deployed.sites for hit in site.hits)
    print(f"  {workers} workers: {pages} pages in {seconds:.1f} s")
    if len(shapes) == 1:
        print("    requests by worker:", dict(readers))
    print(f"    {statements / pages:.1f} statements a page")
    broken = sum(gap < delay for gap in gaps)
    print(f"    {broken} of {len(gaps)} gaps under {delay} s; least {min(gaps):.3f}", flush=True)
    return seconds


def scale(cluster):
    print("30 sites of 11 pages that take 2 s each", flush=True)
    one, three = (timed_crawls(cluster, count, [(11, 2.0)] * 30, 0.5) for count in (1, 3))
    print(f"  three workers are {one / three:.2f} times as fast", flush=True)


def spread(cluster):
    print("One site of 120 pages that take 2 s each", flush=True)
    timed_crawls(cluster, 3, [(120, 2.0)], 0.25)


if __name__ == "__main__":
    benchmarks = {benchmark.__name__: benchmark for benchmark in (kills, scale, spread)}
    with Cluster(shared_preload_libraries="pg_stat_statements") as running:
        running.sql("create extension pg_stat_statements")
        for name in sys.argv[1:] or benchmarks:
            benchmarks[name](running)
