import pytest
from hypothesis import given
from hypothesis import strategies as st

from outrider.testing import article
from outrider_lib_core.evidence import judge

PAGE = (
    "# Report\n\nThe **river’s** level [rose](https://a.test/x_(y)) by 1.5 m in “late” May, and it is safe.\n\n"
    "- The gauge read -12 at noon on that day.\n- Flow was 10<sup>3</sup> litres each second.\n\n水位上升了三米。"
)


@given(st.text(min_size=1, max_size=80) | st.just(PAGE), st.data())
def test_any_span_is_exact(text, data):
    start = data.draw(st.integers(0, len(text) - 1))
    quote = text[start : data.draw(st.integers(start + 1, len(text)))]
    found = judge(quote, text)
    assert (found["verdict"], text[slice(*found["source_span"].values())]) == ("exact", quote)


@pytest.mark.parametrize(
    ("quote", "verdict"),
    [
        ('"The river\'s level rose  by 1.5 m in "late" May"', "normalized"),
        ("on that day. Flow was", "normalized"),
        ("The river's level rose by 15 m in late May", "altered"),
        ("The river's level rose by 1", "altered"),
        ("The gauge read 12 at noon", "altered"),
        ("Flow was 103 litres each second", "altered"),
        ("in late May, and it is not safe", "altered"),
        ("水位上升了五米", "altered"),
        ("Dams hold the lake in winter.", "absent"),
        ("***", "absent"),
    ],
)
def test_verdicts(quote, verdict):
    assert judge(quote, PAGE)["verdict"] == verdict


@given(st.integers(0, 9999), st.integers(0, 9999))
def test_a_changed_number_is_named(real, quoted):
    found = judge(f"It costs {quoted} euros a year", f"Note: It costs **{real}** euros a year.")
    assert found.get("differences") == (
        None if real == quoted else [{"quote": str(quoted), "page": str(real)}]
    )


@pytest.mark.anyio
async def test_a_citation_is_checked_against_its_snapshot_and_live(host, web):
    url = web.add("/a", article("Weirs", "The weir is 3 metres high."))
    [item] = (await host.call("search", {"query": "weir metres"}))["evidence"]
    web.add("/a", article("Weirs", "The weir is 4 metres high."))
    checks = [{"quote": item["excerpt"], name: item[name]} for name in ("citation_id", "url")]
    checks.append({"quote": "x", "content_hash": "0" * 64})
    *found, missing = (await host.call("verify", {"checks": checks, "live": True}))["results"]
    for each in found:
        assert (each["verdict"], each["source_span"], each["url"]) == (
            "exact",
            item["source_span"],
            url,
        )
        assert (each["live"]["still_present"], each["live"]["verdict"]) == (False, "altered")
    assert missing["error_reason"] == "cache_miss"
