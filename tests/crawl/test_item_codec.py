import datetime
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.crawl.test_items import Classic, FrozenAttrs, FrozenData, Validated
from vidas.crawl.item_codec import pack, unpack

scalars = st.one_of(
    st.none(),
    st.booleans(),
    st.integers(),
    st.floats(allow_nan=False),
    st.text(st.characters()),
    st.binary(),
    st.dates(),
    st.datetimes(timezones=st.sampled_from([None, datetime.UTC])),
    st.decimals(allow_nan=False),
    st.uuids(),
)
values = st.recursive(
    scalars | st.frozensets(st.integers()),
    lambda inner: (
        st.lists(inner)
        | st.tuples(inner, inner)
        | st.dictionaries(st.text() | st.integers(), inner)
    ),
    max_leaves=8,
)


@given(st.dictionaries(st.text(), values))
def test_an_item_comes_back_whole(item):
    assert unpack(pack(item)) == item


@pytest.mark.parametrize("kind", [Classic, FrozenAttrs, FrozenData, Validated])
def test_an_item_comes_back_as_its_type(kind):
    item = {"inner": kind(name="Tea", price="$4", maker=None)}

    assert type(unpack(pack(item))["inner"]) is kind
    assert unpack(pack(item), as_dicts=True) == {
        "inner": {"name": "Tea", "price": "$4", "maker": None}
    }


def test_what_would_not_come_back_is_refused():
    loop = {}
    loop["self"] = loop

    assert (pack({"lock": object()}), pack(loop)) == (None, None)


@pytest.mark.parametrize("name", ["gone.module:Item", "subprocess:Popen"])
def test_only_a_loaded_item_class_is_ever_called(name):
    assert unpack(json.dumps([name, [["args", "true"]]])) == {"args": "true"}
