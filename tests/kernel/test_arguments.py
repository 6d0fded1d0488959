import pytest
from hypothesis import given
from hypothesis import strategies as st

from outrider import OutriderError
from outrider._arguments import prepare
from outrider.schema import array, choice, flag, integer, mapping, record, text, texts

SCHEMA = record(
    query=texts(),
    title=text(),
    limit=integer(minimum=1, default=5),
    force=flag(),
    mode=choice(["fts", "hybrid"]),
    headers=mapping(additionalProperties=text()),
    steps=array(record(ms=integer())),
)
JSON = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(st.characters(), max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.just("ms"), inner),
)


@pytest.mark.parametrize(
    ("name", "sent", "meant"),
    [
        ("query", "one", ["one"]),
        ("query", '["a", "b"]', ["a", "b"]),
        ("query", "[1, 2]", ["[1, 2]"]),
        ("query", 2024, ["2024"]),
        ("title", "\ud800", "?"),
        ("limit", " 7 ", 7),
        ("limit", 7.0, 7),
        ("limit", None, 5),
        ("force", "False", False),
        ("mode", "Hybrid", "hybrid"),
        ("headers", '{"X-Page": 2}', {"X-Page": "2"}),
        ("steps", '[{"ms": "5"}]', [{"ms": 5}]),
        ("steps", ['{"ms": 5}'], [{"ms": 5}]),
    ],
)
def test_values_arrive_as_meant(name, sent, meant):
    assert prepare(SCHEMA, {name: sent})[name] == meant


def test_an_unknown_argument_names_the_nearest():
    with pytest.raises(OutriderError) as raised:
        prepare(SCHEMA, {"limt": 3})
    assert "'limit'" in raised.value.hint


def test_an_error_never_repeats_a_long_value():
    with pytest.raises(OutriderError) as raised:
        prepare(SCHEMA, {"headers": "Authorization: Bearer secret-secret-secret"})
    assert raised.value.message == "headers is not JSON: Expecting value: line 1 column 1 (char 0)."


@given(st.dictionaries(st.sampled_from(list(SCHEMA["properties"])), JSON))
def test_anything_is_either_accepted_or_refused_clearly(arguments):
    try:
        once = prepare(SCHEMA, arguments)
    except OutriderError as error:
        assert error.status == 400
    else:
        assert prepare(SCHEMA, once) == once


def test_broken_json_is_named_with_its_place():
    schema = {"type": "object", "properties": {"schema": {"type": "object"}}}
    with pytest.raises(OutriderError, match=r"schema is not JSON: .*line 2"):
        prepare(schema, {"schema": '{"a": 1,\n// why\n}'})


@pytest.mark.parametrize(
    ("sent", "hint"),
    [
        ({"q": "weirs"}, "Did you mean 'query'?"),
        ({"limt": 3}, "Did you mean 'limit'?"),
        ({"q": "weirs", "query": "dams"}, "Use one of:"),
    ],
)
def test_an_unknown_argument_may_stand_for_the_missing_one(sent, hint):
    with pytest.raises(OutriderError) as raised:
        prepare(SCHEMA | {"required": ["query"]}, sent)
    assert raised.value.hint.startswith(hint)
