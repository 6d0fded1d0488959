import pytest

pytestmark = pytest.mark.anyio


def directive(name, default="", more=""):
    row = f"<tr><th>Default:<td><code>{name} {default}</code>" if default else ""
    return f"""<h2 id="{name.lower()}">{name} Directive</h2>
        <table><tr><th>Description:<td>Sets {name}<tr><th>Syntax:<td><code>{name} n[ms]</code>
        {row}{more}</table><p>The number of seconds that the logger waits.</p>"""


MANUAL = f"""<main><h1>Logger</h1>
{directive("Poll", "On", "<tr><th>Override:<td>All")}{directive("PollTimeout", "5")}
{directive("Timeout", "60")}{directive("SiteName")}
<h2><code>STATIONS</code></h2><p>Default: <code>['mill', 'weir']</code></p>
<h3><code>TIME_ZONE</code></h3><p>Default: <code>None</code></p>
<h2><code>TIME_ZONE</code></h2><p>Default: <code>'Europe/Oslo'</code></p>
<h2><code>LOG_SIZE</code></h2><p>Default: <del>9</del> <code>2048</code> (2 kB)</p>
<h2><code>LOG_AGE</code></h2><p>Default: <code>60 * 60</code></p>
<h2><code>RETRY_COUNT</code></h2><p>Default: <code>1</code></p>
<h2><code>RETRY_COUNT</code></h2><p>Default: <code>2</code></p><dl>
<dt><code>read_mem</code><dd>Memory for 2 readers. The default value is four megabytes (<code>4MB</code>).
<dt><code>max_rows</code><dd>The default is 1.5 million rows.
<dt><code>spare_slots</code><dd>The default value is three slots.
<dt><code>flush_after</code><dd>The default is <code>512</code> on Linux, <code>0</code> elsewhere.
<dt><code>read_ahead</code><dd>Needs the cache. Caching is off by default.
<dt><code>sync_mode</code><dd>Either <code>full</code> (the default) or <code>lazy</code>.</dl></main>"""


def described(kind, description):
    return {"properties": {"timeout": {"type": kind, "description": description}}}


@pytest.mark.parametrize(
    ("name", "kind", "value"),
    [
        ("PollTimeout", "integer", 5),
        ("poll_timeout_default", "string", "5"),
        ("defaultPollTimeoutSeconds", "number", 5),
        ("poll_timeout_milliseconds", "number", None),
        ("PollTimeout syntax", "string", "PollTimeout n[ms]"),
        ("Poll", "boolean", True),
        ("session_timeout", "integer", None),
        ("SiteName default", "string", None),
        ("SiteName", "string", "Sets SiteName"),
        ("default", "string", None),
        ("TIME_ZONE", "string", "Europe/Oslo"),
        ("default_timezone", "string", "Europe/Oslo"),
        ("STATIONS.TIME_ZONE", "string", "None"),
        ("STATIONS", ["string"], ["mill", "weir"]),
        ("LOG_SIZE", "integer", 2048),
        ("LOG_AGE", "integer", None),
        ("RETRY_COUNT", "integer", None),
        ("read_mem default", "string", "4MB"),
        ("max_rows", "integer", 1_500_000),
        ("spare_slots", "integer", 3),
        ("flush_after", "integer", None),
        ("read_ahead", "boolean", None),
        ("sync_mode_default", "string", "full"),
        ("PollTimeout", {"default": "integer", "override": "string"}, {"default": 5, "override": None}),
        ("PollTimeout", {"default": "integer"}, {"default": 5}),
        ("config", {"TIME_ZONE": "string"}, {"TIME_ZONE": "Europe/Oslo"}),
    ],
)  # fmt: skip
async def test_a_field_is_read_within_the_entry_that_it_names(host, name, kind, value):
    reply = await host.call("extract", {"html": MANUAL, "schema": {"properties": {name: kind}}})
    assert reply["data"] == {name: value}


@pytest.mark.parametrize("description", ["Default of PollTimeout", "the default poll timeout"])
async def test_a_description_names_the_entry(host, description):
    schema = described("integer", description)
    reply = await host.call("extract", {"html": MANUAL, "schema": schema})
    assert reply["data"] == {"timeout": 5}
    assert reply["provenance"] == {"/timeout": "entry 'PollTimeout Directive', default"}


async def test_a_fragment_names_the_entry_and_a_lean_reply_is_the_data(host, web):
    url = web.add("/manual", MANUAL)
    arguments = {"url": f"{url}#polltimeout", "schema": {"default": "integer"}, "detail": "lean"}
    reply = await host.call("extract", arguments)
    assert reply["data"] == {"default": 5}
    assert reply.keys().isdisjoint({"provenance", "response_time_ms"})


async def test_a_product_with_a_name_like_code_is_no_entry(host):
    html = '<h1>AquaLog</h1><p>A logger for rivers.</p><span class="price">$40</span>'
    schema = {"description": "The AquaLog", "properties": {"price": "number"}}
    assert (await host.call("extract", {"html": html, "schema": schema}))["data"] == {"price": 40}


TERSE_MANUAL = """<main><h1>Relay</h1><dl>
<dt><b><a href="/size">size_limit</a> (default: 2048)</b><dd>At most 32 bits.
<dt>keep_time (default: 5 days, available with Relay version 2.1 and later)<dd>How long.
<dt>retry_time (default: 300 seconds; before Relay 2.4: 1000s)<dd>How soon.
<dt>next_hop (default: empty)<dd>Where to.
<dt>own_hosts (default: [::1], localhost)<dd>Which.
<dt>own_name (default: see "relay -d" output)<dd>Who.
<dt>error_limit (default: normal: 20, overload: 1)<dd>How many.</dl>
<h2><code>relay.idleTimeout</code></h2>
<ul><li>&lt;number&gt; In milliseconds. <b>Default:</b> <code>5000</code> (5 seconds).</ul>
<h2><code>relay.readTimeout</code></h2>
<ul><li>&lt;number&gt; <b>Default:</b> <code>60</code> or the idle timeout.</ul>
<h2><code>relay.openPort(backlog)</code></h2>
<ul><li><code>backlog</code> &lt;number&gt; A length. <b>Default:</b> <code>511</code>.</ul></main>"""


@pytest.mark.parametrize(
    ("name", "kind", "value"),
    [
        ("size_limit", "integer", 2048),
        ("keep_time default", "string", "5 days"),
        ("retry_time", "string", "300 seconds"),
        ("next_hop", "string", ""),
        ("own_hosts", "string", "[::1], localhost"),
        ("own_name", "string", None),
        ("error_limit", "integer", None),
        ("error_limit default", "string", None),
        ("relay.idleTimeout", "integer", 5000),
        ("relay.readTimeout", "integer", None),
        ("relay.openPort", "integer", None),
    ],
)
async def test_a_default_in_a_title_or_at_the_end_of_a_bullet(host, name, kind, value):
    schema = {"properties": {name: kind}}
    reply = await host.call("extract", {"html": TERSE_MANUAL, "schema": schema})
    assert reply["data"] == {name: value}
