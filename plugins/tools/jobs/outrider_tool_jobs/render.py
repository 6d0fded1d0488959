"""The replies of `jobs`, for a terminal."""

from outrider import Host, Json, compact


def _job_line(job: Json) -> str:
    counts = ", ".join(f"{count} {name}" for name, count in job.get("counts", {}).items() if count)
    fields = (job["job_id"], job["status"], job["tool"], job.get("subject"), counts)
    return "  ".join(filter(None, fields))


def _status(job: Json) -> list[str | None]:
    lines: list[str | None] = [_job_line(job)]
    if job["status"] == "running":
        lines.append(job.get("progress", {}).get("message"))
    if "webhook" in job:
        lines.append(f"Webhook: {job['webhook']}. {job.get('webhook_error', '')}".rstrip())
    return [*lines, job.get("error"), job.get("hint"), job.get("warning")]


def _result(host: Host, reply: Json) -> list[str | None]:
    if reply.get("cleared") and "total" not in reply:
        return [reply["warning"]]
    tool = host.tool(reply["result_of"])
    gone = sum(row.get("error_reason") == "cache_miss" for row in reply.get("pages", ()))
    return [
        tool.render(reply) if tool.render else compact(reply),
        f"{gone} of these pages are no longer stored." if gone else None,
        reply.get("hint"),
    ]


def has_failed(host: Host, arguments: Json, reply: Json) -> bool:
    if arguments["action"] != "result":
        return False
    if reply.get("status") == "failed":
        return True
    is_whole = "result_of" in reply and "cursor" not in arguments and "next_cursor" not in reply
    return is_whole and host.tool(reply["result_of"]).has_failed({}, reply)


def render(host: Host, reply: Json) -> str:
    lines: list[str | None]
    if "result_of" in reply:
        lines = _result(host, reply)
    elif "jobs" in reply:
        lines = [*map(_job_line, reply["jobs"])] or ["No jobs."]
    elif "errors" in reply:
        lines = [f"{row['url']}  [{row['error_reason']}]" for row in reply["errors"]]
        lines = lines or ["No errors."]
    else:
        lines = _status(reply)
    if "next_cursor" in reply:
        lines.append(f"Continue with --cursor {reply['next_cursor']}.")
    return "\n".join(filter(None, lines))
