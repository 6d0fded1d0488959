import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.provisional import urls

from outrider import OutriderError, clean_url


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("  Example.com/a b \n", "https://example.com/a%20b"),
        ("<https://example.com:443/a/../b#top>", "https://example.com/b"),
        ("example.com:8080/x", "https://example.com:8080/x"),
        ("localhost:3000", "http://localhost:3000/"),
        ("//bücher.example", "https://xn--bcher-kva.example/"),
    ],
)
def test_addresses_as_people_type_them(typed, meant):
    assert clean_url(typed) == meant


@pytest.mark.parametrize(
    "typed", ["file:///etc/hosts", "javascript:go()", "", "two words", "/a/path"]
)
def test_other_things_are_refused(typed):
    with pytest.raises(OutriderError) as raised:
        clean_url(typed)
    assert raised.value.status == 400


@given(urls() | st.text(max_size=30))
def test_cleaning_twice_changes_nothing(text):
    try:
        url = clean_url(text)
    except OutriderError:
        return
    assert clean_url(url) == url
    assert url.startswith(("http://", "https://"))
