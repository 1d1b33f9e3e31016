import pytest
from hypothesis import given
from hypothesis import strategies as st

from vidas.forms import detect_forms


def labels(html):
    forms = detect_forms(f"<h1>Welcome</h1><form>{html}<button>Send</button></form>")
    return [control.label for form in forms for field in form.fields for control in field.controls]


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<label for=b>Bee</label><label for=a>Ay</label><input id=a><input id=b>", ["Ay", "Bee"]),
        ("<label><u>S</u>ize <select><option>Big</select></label>", ["Size"]),
        (
            "<label for=x>One</label><input id=x><label for=x>Two</label><input id=x>",
            ["One", "Two"],
        ),
        ("<input aria-labelledby='a b'><p id=a>Billing</p><p id=b>town</p>", ["Billing town"]),
        ("Other <input aria-label=Town>", ["Town"]),
        ("<p>Sign in to go on</p><input placeholder=Email><input title=PIN>", ["Email", "PIN"]),
        ("<p>Email <input placeholder=ann@example.com></p>", ["Email"]),
        ("<input value=Search onfocus=\"this.value=''\">", ["Search"]),
        ("<select><option value=''>Choose a town<option>Oslo</select>", ["Choose a town"]),
    ],
)
def test_stated_labels(html, expected):
    assert labels(html) == expected


def test_a_label_may_point_at_a_name_and_a_field_with_no_evidence_gets_none():
    html = (
        '<label for="town">Town</label><input name="town">'
        '<label for="zip">Code</label><input name="zip">'
    )
    assert labels(f'{html}<input name="extra">') == ["Town", "Code", None]
    assert labels(f'<input name="extra">{html}') == [None, "Town", "Code"]


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("Town<br><input><br>Code<br><input>", ["Town", "Code"]),
        (
            "<table><tr><td>Town<td><input><td>e.g. Oslo<tr><td>Code<td><input></table>",
            ["Town", "Code"],
        ),
        (
            "<table><tr><th>Town<th>Code<tr><td><input><td><input><tr><td><input><td><input></table>",
            ["Town", "Code"] * 2,
        ),
        (
            "<div><div>Town</div><div>Code</div></div><div><div><input></div><div><input></div></div>",
            ["Town", "Code"],
        ),
        ("<dl><dt>Town<dd><input><dt>Code<dd><input></dl>", ["Town", "Code"]),
        (
            "<h3>Address</h3><div><input><i>Town</i></div><div><input><i>Code</i></div>",
            ["Town", "Code"],
        ),
        ("<p><b>Town</b><em class=error>Needed</em><input></p>", ["Town"]),
        ("<p><b>PIN</b> <a href=/lost>Lost it?</a> <input></p>", ["PIN"]),
        ("<p><b>Price</b> <b>$</b><input></p>", ["Price"]),
        ("<p>Your <b>home</b> town <input></p>", ["Your home town"]),
        ("<p><img alt=Town src=t.gif><input></p>", ["Town"]),
        ("Size: <input type=radio> S <input type=radio> L", ["S", "L"]),
        ("S <input type=radio> L <input type=radio>", ["S", "L"]),
        ("<p><input type=checkbox> I accept the <a href=/t>terms</a></p>", ["I accept the terms"]),
        ("<p>الاسم <input></p><p>住所：<input></p>", ["الاسم", "住所："]),
    ],
)
def test_labels_from_the_layout(html, expected):
    assert labels(html) == expected


@pytest.mark.parametrize(
    "html",
    [
        "Born <input name=a> / <input name=b> / <input name=c>",
        "<label for=d>Born</label><select id=d name=bday></select>"
        "<select name=bmonth></select><input name=byear>",
        "<table><tr><td>Born<td><select></select><select></select><select></select></table>",
        "<p>Born <select><option value=''>Day</select>"
        "<select><option value=''>Month</select><select></select></p>",
    ],
)
def test_the_pieces_of_one_value_share_its_label(html):
    assert labels(html) == ["Born"] * 3


@pytest.mark.parametrize(
    "html",
    [
        "<input name=town>",
        "<input> <a href=/more>Advanced search</a>",
        "<b><a href=/>Home</a> | <a href=/map>Map</a></b><input>",
        "<script>var town</script><!-- Town --><input> *",
        f"<p>{'We have long made shoes. ' * 10}</p><input>",
    ],
)
def test_no_evidence_no_label(html):
    assert labels(html) == [None]


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<h2>Newsletter</h2><input>", [None]),
        ("<h2>Newsletter</h2><input placeholder=Email>", ["Email"]),
        ("<h2>Billing</h2><input name=town><input name=code>", [None, None]),
        (
            "<fieldset><legend>Billing</legend><p><input name=town><p>Code <input></fieldset>",
            [None, "Code"],
        ),
        ("<input name=town><h2>Payment</h2><label>Card <input></label>", [None, "Card"]),
        ("<h2>Extras</h2><input type=checkbox name=a><input type=checkbox name=b>", [None, None]),
        ("<h4>Town</h4><input><h4>Code</h4><input>", ["Town", "Code"]),
        ("<fieldset><legend>Town</legend><input></fieldset><p>Code <input>", ["Town", "Code"]),
        (
            "<fieldset><legend>Born</legend><input name=bday><input name=bmonth></fieldset>",
            ["Born", "Born"],
        ),
        ("<h4>Town:</h4><input>", ["Town:"]),
        (
            "<p><input type=radio></p><h5>By card</h5><input type=radio><h5>In cash</h5>",
            ["By card", "In cash"],
        ),
    ],
)
def test_a_heading_is_a_label_only_if_it_stands_over_one_value_among_others(html, expected):
    assert labels(html) == expected


def test_the_heading_of_a_page_or_a_form_is_no_label():
    for html in (
        "<h1>Welcome</h1><input name=q><button>Go</button>",
        "<h1>Welcome</h1><form><input name=q></form>",
    ):
        [form] = detect_forms(html)
        assert (form.heading, form.fields[0].label) == ("Welcome", None)


LAYOUTS = [
    "<p>{text}{field}</p>",
    "<div><div>{text}</div><div>{field}</div></div>",
    "{text}<br>{field}<br>",
]
LAYOUTS += ["<tr><td>{text}</td><td>{field}</td></tr>", "<li>{field}{text}</li>"]


@given(
    words=st.lists(st.text("abcéßж名", min_size=1, max_size=12), min_size=1, max_size=6),
    layout=st.sampled_from(LAYOUTS),
    tag=st.sampled_from(["span", "b", "font", "div", "label", None]),
    field=st.sampled_from(["<input>", "<select></select>", "<textarea></textarea>"]),
)
def test_a_regular_layout_is_read_whatever_its_texts_are_in(words, layout, tag, field):
    rows = (
        layout.format(text=f"<{tag}>{word}</{tag}>" if tag else word, field=field) for word in words
    )
    assert labels("".join(rows)) == words
