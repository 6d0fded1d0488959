"""`outrider channel`."""

from argparse import Namespace

from outrider import Host, Json, invalid

from . import deletion, records


async def run(host: Host, options: Namespace) -> int:
    if options.action != "list" and not options.id:
        raise invalid(f"`{options.action}` needs the id of a channel.")
    await deletion.sweep(host)
    fields: Json = {}
    if options.tools is not None:
        fields["tools"] = options.tools.replace(",", " ").split()
    if options.web_tools_rate_limit is not None:
        fields["web_tools_rate_limit"] = options.web_tools_rate_limit
    if options.action == "create":
        await records.create(host, fields | {"id": options.id})
    elif options.action == "set":
        await records.change(host, options.id, fields)
    elif options.action == "delete":
        await deletion.delete(host, options.id)
    for row in await records.listing(host):
        limit = row["web_tools_rate_limit"]
        pace = f"{limit} web calls a minute" if limit else "no rate limit"
        print(f"{row['id']:<20}{','.join(row['tools']) or 'no tools':<28}{pace}")
    return 0
