import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from outrider._validation import surely_valid

SIZES = st.integers(0, 2)
WORDS = st.sampled_from(["", "a", "b", "abc"])


def rules(kind, **optional):
    return st.fixed_dictionaries({"type": st.just(kind)}, optional=optional)


FIELDS = (
    rules("string", enum=st.lists(WORDS), minLength=SIZES, maxLength=SIZES, pattern=WORDS)
    | rules("integer", minimum=SIZES, maximum=SIZES)
    | rules("number", minimum=SIZES, exclusiveMinimum=SIZES)
    | rules("boolean", const=st.booleans())
    | rules(["string", "null"])
)
SCHEMAS = (
    FIELDS
    | rules("array", items=FIELDS, minItems=SIZES, maxItems=SIZES)
    | rules("object", properties=st.dictionaries(WORDS, FIELDS), required=st.lists(WORDS))
)
VALUES = [None, True, False, -1, 0, 1, 2, 3, 0.5, 1.0, "", "a", "abc"]
VALUES += [[], {}, *([each] for each in VALUES), *({"a": each} for each in VALUES), [1, 2, 3]]


@settings(max_examples=200, derandomize=True, deadline=None)
@given(SCHEMAS)
def test_nothing_passes_that_jsonschema_would_refuse(schema):
    validator = Draft202012Validator(schema)
    passed = [value for value in VALUES if surely_valid(schema, value)]
    assert all(map(validator.is_valid, passed))


@pytest.mark.anyio
async def test_a_plain_fetch_needs_no_jsonschema(host):
    assert surely_valid(host.tool("fetch").input_schema, {"url": "https://example.com/"})
