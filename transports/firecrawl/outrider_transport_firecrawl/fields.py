"""The fields of a request's body, apart from its scrape options."""

from collections.abc import Collection

from outrider import Json, prepare

from .errors import unsupported

# Billing, bookkeeping and tuning.
IGNORED = ("origin", "integration", "auditMetadata", "maxConcurrency")


def read_fields(body: Json, schema: Json, ignored: Collection[str] = ()) -> Json:
    """Validate the schema's fields. Any other that is set, and not ignored, is refused by name."""
    known = schema["properties"]
    for name, value in body.items():
        if value and name not in (*known, *IGNORED, *ignored):
            raise unsupported(name)
    return prepare(schema, {name: body[name] for name in known if body.get(name) is not None})
