"""Reading the two kinds of file."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vidas.documents.query import Expression
from vidas.documents.xpath import literal
from vidas.errors import VidasError
from vidas.wrappers.examples_file import read_examples
from vidas.wrappers.wrapper_file import Cut, Field, Rule, Wrapper, read_wrapper, write_wrapper
from vidas.wrappers.yaml_nodes import parse

WRAPPER = """\
version: 1
start: http://127.0.0.1/
fields:
  preço:
    css: p.price::text
"""
EXAMPLES = """\
schema:
  name: text
  tags?: [text]
examples:
  - page: a.html
    values:
      name: Lantern
      tags: [garden]
"""


def wrapper(text):
    return read_wrapper(parse(text if isinstance(text, bytes) else text.encode(), "w.yaml"))


awkward = st.sampled_from(
    ["no", "null", "~", "1.50", "a: b", "#x", "- x", "<<", "=", "'", '"', "*a", "\x85x", "x\n"]
)
texts = awkward | st.text(min_size=1).map(lambda text: text if text.strip() else f"x{text}")
names = awkward.filter(str.isprintable) | st.text(st.characters(categories="LNPS"), min_size=1)
rules = st.builds(
    Rule,
    st.sampled_from(["#main > p", 'a[rel="next"]', "*"]).map(lambda css: Expression("css", css))
    | names.map(lambda label: Expression("xpath", f"//dt[.={literal(label)}]")),
)


def fields(kinds):
    return st.lists(kinds, min_size=1, max_size=3, unique_by=lambda field: field.name).map(tuple)


any_field = st.recursive(
    st.builds(
        Field,
        names,
        rules,
        st.booleans(),
        st.booleans(),
        st.builds(Cut, texts | st.just(""), texts),
    )
    | st.builds(Field, names, rules, st.just(True), cut=st.builds(Cut, split=texts)),
    lambda inner: (
        st.builds(Field, names, rules, st.booleans(), fields=fields(inner))
        | st.builds(Field, names, fields=fields(inner))
    ),
    max_leaves=4,
)
starts = st.lists(
    st.sampled_from(["http://127.0.0.1/?a=1#b", "https://127.0.0.1/é"]), max_size=2
).map(tuple)
wrappers = st.builds(Wrapper, fields(any_field), starts, *[st.none() | rules] * 3)


@given(
    wrappers,
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"]),
    st.sampled_from(["\n", "\r\n"]),
)
def test_a_wrapper_reads_back_however_it_is_saved(original, encoding, newline):
    assert wrapper(write_wrapper(original).replace("\n", newline).encode(encoding)) == original


@pytest.mark.parametrize(("text", "read"), [(WRAPPER, read_wrapper), (EXAMPLES, read_examples)])
@given(st.integers(0, 100), st.integers(0, 8), awkward.map(str.encode) | st.binary(max_size=4))
def test_a_damaged_file_is_read_or_refused_with_its_line(text, read, at, lost, added):
    data = text.encode()
    try:
        read(parse(data[:at] + added + data[at + lost :], "f.yaml"))
    except VidasError as error:
        message = str(error)
    else:
        return
    assert message.split(":")[0] == "f.yaml"
    assert message.split(":")[1].isdecimal()
    assert message.isprintable()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("fields", "feilds", "w.yaml:3: Unknown key 'feilds'. The nearest is 'fields'."),
        ("css", "ccs", "w.yaml:5: Unknown key 'ccs'. The nearest is 'css'."),
        ("::text", "::txt", "w.yaml:5: .* not a valid selector.* The nearest is '::text'."),
        ("css: p.price::text", "xpath: //p[", "w.yaml:5: .* not a valid selector"),
        (
            "p.price::text",
            "#price",
            "w.yaml:5: 'css' should hold text, but holds nothing. Put quotes",
        ),
        ("p.price::text", "'p", "w.yaml:5: This is not YAML"),
        ("::text", "::text\n    many: ture", "w.yaml:6: .* The nearest is 'true'."),
        ("::text", "::text\n    split: x", "w.yaml:6: .* needs 'many: true'"),
        ("::text", "::text\n    xpath: //p", "w.yaml:4: 'preço' needs either"),
        ("::text", "::text\n    css: b", "w.yaml:6: 'css' is already at w.yaml:5"),
        ("fields", "rows: {css: 'tr::text'}\nfields", "w.yaml:3: 'rows' must select elements"),
        (
            "version: 1",
            "version: 2\nlater: x",
            "w.yaml:1: This vidas reads wrappers of version 1, not '2'",
        ),
        ("version: 1", "", "The key 'version' is missing"),
        ("http://127.0.0.1/", "file:///tmp/page.html", "w.yaml:2: .* is not a URL"),
        ("    css", "\tcss", "w.yaml:5: YAML takes no tab here"),
        ("p.price", "p\x1b[2J", "w.yaml:5: Remove the control character"),
        ("http://127.0.0.1/", "&a [*a]", "w.yaml:2: Aliases are not supported"),
        pytest.param("http://127.0.0.1/", "[" * 1000, "nested too deeply", id="deep"),
        pytest.param(WRAPPER, EXAMPLES, "This is an examples file", id="examples"),
        pytest.param(WRAPPER, "", "w.yaml:1: The file should hold keys", id="empty"),
    ],
)
def test_a_mistake_in_a_wrapper_is_pointed_at(old, new, message):
    with pytest.raises(VidasError, match=message):
        wrapper(WRAPPER.replace(old, new))


def test_a_file_in_a_code_page_is_refused_at_its_first_odd_line():
    with pytest.raises(VidasError, match=r"w\.yaml:4: .* Save the file as UTF-8"):
        wrapper(WRAPPER.encode("cp1252"))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("name: text", "name: txet", "e.yaml:2: .* The nearest is 'text'."),
        ("name: Lantern", "nmae: Lantern", "e.yaml:7: Unknown key 'nmae'. The nearest is 'name'."),
        ("Lantern", "", r"e.yaml:7: 'name' is empty. .* 'name\?'"),
        ("Lantern", "[a, b]", "e.yaml:7: 'name' is not a list"),
        ("[garden]", "[]", "e.yaml:3: No example has a value for 'tags'"),
        ("[garden]", "[{a: b}]", "e.yaml:8: 'tags' should hold text"),
        ("[text]", "[text, link]", r"e.yaml:3: 'tags\?' takes text, link"),
        ("tags?:", "name?:", "e.yaml:3: .* needs a name of its own"),
        ("page: a.html\n    ", "", "e.yaml:5: The key 'page' is missing"),
    ],
)
def test_a_mistake_in_the_examples_is_pointed_at(old, new, message):
    with pytest.raises(VidasError, match=message):
        read_examples(parse(EXAMPLES.replace(old, new).encode(), "e.yaml"))
