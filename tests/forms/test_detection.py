"""Which forms a page has, and what is in each."""

import subprocess
import sys
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from parsel import Selector

from vidas import VidasError
from vidas.forms import detect_forms
from vidas.forms.detection.parsing import MAX_CONTROLS, MAX_PAGE_CHARACTERS

SITE = "https://shop.example"
URL = f"{SITE}/a/page?x=1"


def shapes(html):
    """Each form, as the names of its controls, or the labels of those with no name."""
    return [
        " ".join(control.name or control.label for control in form.controls)
        for form in detect_forms(html, URL)
    ]


def test_a_form_with_no_tag_gets_no_action_or_method():
    [form] = detect_forms(
        '<div><span>Member</span><input name="m"><span>PIN</span><input name="p" type="password">'
        "<button>Enter</button></div>",
        URL,
    )
    assert [(field.name, field.label) for field in form.fields] == [("m", "Member"), ("p", "PIN")]
    assert (form.has_tag, form.action, form.method) == (False, "", "")


def test_the_form_attribute_joins_a_distant_field_to_its_form():
    far = "<p>Terms</p>" * 50
    assert shapes(
        f'<form id="order"><input name="qty"></form>{far}<input name="note" form="order">'
    ) == ["qty note"]
    assert shapes("<form id=a><input name=x form=b><input name=y></form><form id=b></form>") == [
        "x",
        "y",
    ]


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<table><form><tr><td><input name=a><tr><td><input name=b></tr></form></table>", ["a b"]),
        ("<table><tr><td><form><input name=a></td><td><input name=b></form></td></table>", ["a b"]),
        (
            "<div><form><input name=a></div><div><input name=b></FORM ></div><form><input name=c>",
            ["a b", "c"],
        ),
        ("<form><input name=a><form><input name=b></form></form>", ["a b"]),
        ("<form/><input name=a><p><input name=b>", ["a b"]),
        (
            "<form><input name=a><!-- </form> --><script>'</form>'</script><input name=b></form>",
            ["a b"],
        ),
        ("<form><input name=a></form></body></html><form><input name=b></form>", ["a", "b"]),
        ("<template><form><input name=a></form></template><form><input name=b></form>", ["b"]),
        ("<template shadowrootmode=open><form><input name=a></form></template>", ["a"]),
        ("<form><input name=a></form><?php x ?><form><input name=b></form>", ["a", "b"]),
        ("<form><textarea name=a><input name=b></textarea><iframe><input></iframe>", ["a"]),
        ("<form id=''><input name=a><input name=b type=hidden form=''></form>", ["a"]),
        ("<form></form><p>Nothing to fill in</p>", []),
        ("", []),
        ("<!-- only -->", []),
    ],
)
def test_broken_markup_is_read_as_in_a_browser(html, expected):
    assert shapes(html) == expected


@pytest.mark.parametrize(
    ("html", "action", "method"),
    [
        ("<form>", URL, "get"),
        ('<form action=" go " method=POST>', "https://shop.example/a/go", "post"),
        (
            "<head><base href=/b/></head><form action=go method=put>",
            "https://shop.example/b/go",
            "get",
        ),
        ('<form action="http://[">', "", "get"),
        ("<p><base target=x><base href=/b/><base href=/c/><form action=go>", f"{SITE}/b/go", "get"),
        ("<form action=go></p><div><base href=/b/></div>", f"{SITE}/b/go", "get"),
        ("<template><base href=/b/></template><form action=go>", f"{SITE}/a/go", "get"),
        ("<base href='data:,'><form action=go>", f"{SITE}/a/go", "get"),
        ("<base href=/b/><form>", URL, "get"),
        ("<form action=go><button formaction=/to formmethod=POST></button>", f"{SITE}/to", "post"),
        ("<form action=go method=post><input type=image formaction formmethod=x>", URL, "get"),
        ("<form><button></button><button formaction=/to></button>", URL, "get"),
        ("<form><input type=button formaction=/to onclick=submit()>", URL, "get"),
        ("<input type=submit form=f formaction=/to><form id=f>", f"{SITE}/to", "get"),
    ],
)
def test_action_and_method(html, action, method):
    [form] = detect_forms(f"{html}<input>", URL)
    assert (form.action, form.method) == (action, method)


def test_each_button_says_where_it_sends_the_form():
    html = "<form><button></button><button formaction=/drop formmethod=post></button>"
    controls = detect_forms(html, URL)[0].controls
    assert [(c.action, c.method) for c in controls] == [("", ""), (f"{SITE}/drop", "post")]


def test_a_disabled_fieldset_disables_all_but_its_first_legend():
    [form] = detect_forms("""<form><fieldset disabled><legend><input name=a></legend>
        <legend><input name=b></legend><p><input name=c></p>
        <fieldset><legend><input name=d></legend></fieldset></fieldset><input name=e>""")
    assert [control.name for control in form.controls if control.readonly] == ["b", "c", "d"]


def test_every_named_character_is_read():
    [form] = detect_forms("<form><label>A&nbsp&check;&NotEqualTilde;&bogus; <input></label>")
    assert form.fields[0].label == "A ✓≂̸&bogus;"


def test_groups_and_options_are_fields_with_values():
    [form] = detect_forms("""<h2>Book a trip</h2><form>
        <fieldset><legend>Class</legend>
          <label><input type=radio name=c value=1> First</label>
          <label><input type=radio name=c value=2> Second</label>
        </fieldset>
        <p>Meals: <input type=checkbox name="m[0]"> Lunch
          <input type=checkbox name="m[1]"> Dinner</p>
        <div role=radiogroup aria-label=Seat>
          <input type=radio name=s value=aisle><input type=radio name=s></div>
        <p>To <select name=to>
          <optgroup label=North><option>Oslo<option label=Bergen></optgroup></select></p>
        <label><input type=checkbox name=ok> I agree</label> <a href=/terms>Terms</a>
        <input type=hidden name=t><input type=reset><button>Book</button></form>""")
    assert [(field.kind, field.label, field.values) for field in form.fields] == [
        ("radio", "Class", ("First", "Second")),
        ("checkbox", "Meals:", ("Lunch", "Dinner")),
        ("radio", "Seat", ("aisle", "on")),
        ("select", "To", ("Oslo", "Bergen")),
        ("checkbox", "I agree", ()),
    ]
    assert [control.kind for control in form.controls[-3:]] == ["hidden", "reset", "submit"]
    assert (form.heading, form.links) == ("Book a trip", ("Terms",))
    assert "Oslo" not in form.text


def test_what_is_noted_of_a_control():
    [form] = detect_forms("""<form><input type=EMAIL value=a@b maxlength=9 required>
        <input type=town disabled>
        <p style="display: none"><input name=trap></p>
        <input type=image src="/i/go.png?v=1" alt=Go></form>""")
    email, town, trap, image = form.controls
    assert (email.kind, email.values, email.max_length, email.required) == (
        "email",
        ("a@b",),
        9,
        True,
    )
    assert (town.kind, town.readonly, town.concealed, trap.concealed) == ("text", True, False, True)
    assert (image.label, image.values) == ("Go", ("go.png",))


def test_secrets_are_never_read():
    html = """<form><input type=password value=s3cret onfocus="value=''">
        <input type=hidden value=s3cret>
        <input autocomplete=current-password value=s3cret><textarea>s3cret</textarea>
        <input hidden value=s3cret>"""
    assert "s3cret" not in repr(detect_forms(html))


@pytest.mark.parametrize(
    "sender",
    [
        '<a href="javascript:document.forms[0].submit()">Do it</a>',
        '<a href="#" onclick="this.closest(\'form\').submit()"><img src=x.gif alt="Do it"></a>',
        '<img src="go.gif" alt="Do it" onclick="check()">',
        '<div class="btn" onclick="next()">Do it</div>',
        '<span role="button" id="search">Do it</span>',
        '<input type="button" value="Do it" onclick="check()">',
    ],
)
@pytest.mark.parametrize("around", ["form", "section"])
def test_scripted_elements_send_a_form(sender, around):
    others = (
        '<img src=c.gif onclick="calendar()"><a href=/search>Search tips</a>'
        '<a href=# onclick="f()">Help</a>'
    )
    [form] = detect_forms(f"<{around}><p>Date <input name=d>{others}</p><p>{sender}</p></{around}>")
    assert [control.label for control in form.controls if control.kind in ("submit", "image")] == [
        "Do it"
    ]
    assert form.controls[-1].position == (1 if sender.startswith("<input") else None)


MENU = "<ul>" + "<li><a href=/x>Shoes</a></li>" * 8 + "</ul>"


@pytest.mark.parametrize("tag", ["div", "div class=c", "section", "td"])
@pytest.mark.parametrize(
    ("html", "expected"),
    [
        (
            "<header>{menu}<{tag}><input name=q><button>Go</button></{tag}></header>"
            "<main><{tag}><p><input name=a></p><p><input name=b></p>"
            "<p><button>Send</button></p></{tag}></main>",
            ["q Go", "a b Send"],
        ),
        (
            "<{tag}><input name=u><input name=p type=password><button>In</button></{tag}>"
            "<{tag}><input name=e><input name=n type=password><button>Join</button></{tag}>",
            ["u p In", "e n Join"],
        ),
        ("<{tag}><input name=q><a href='javascript:go()'>Find</a></{tag}>", ["q Find"]),
        ("<nav><button>Menu</button>{menu}</nav><main><{tag}><input name=q></{tag}></main>", ["q"]),
        ("<{tag}><input type=checkbox name=menu>{menu}</{tag}>", []),
        ("<{tag}><input name=link readonly></{tag}>", []),
    ],
)
def test_loose_controls_are_grouped_whatever_holds_them(html, expected, tag):
    assert (
        shapes(html.replace("</{tag}", f"</{tag.split()[0]}").format(tag=tag, menu=MENU))
        == expected
    )


@pytest.mark.parametrize(
    ("markup", "word"),
    [
        ('<input name=q><input type={} name=t><a href="#" onclick="f.submit()">Go</a>', "hidden"),
        ("<input name=q><span role={}>Search</span>", "button"),
        ("<input name=q autocomplete={} value=hunter2>", "current-password"),
        ("<input name=q aria-required={}>", "true"),
        ("<input name=q aria-hidden={} value=token>", "true"),
        ('<input type=image src="{}:image/png;base64,AAAA">', "data"),
        ("<p role={}>Try again</p><input name=q>", "alert"),
        (
            "<p role={} aria-label=Size><input type=radio name=s><input type=radio name=s></p>",
            "radiogroup",
        ),
    ],
)
def test_keywords_are_read_in_any_case(markup, word):
    lower, upper = (
        detect_forms(f"<form>{markup.format(written)}</form>") for written in (word, word.upper())
    )
    assert [(f.label, f.values) for f in upper[0].fields] == [
        (f.label, f.values) for f in lower[0].fields
    ]
    assert [replace(c, autocomplete=c.autocomplete.lower()) for c in upper[0].controls] == list(
        lower[0].controls
    )


def test_two_loose_forms_in_one_element_part_at_the_button():
    html = (
        "<div>Find <input name=q><button>Go</button><hr>"
        "Member <input name=m>PIN <input name=p><button>In</button>"
    )
    assert shapes(html) == ["q Go", "m p In"]


@pytest.mark.parametrize(
    ("html", "message"),
    [
        ("x" * (MAX_PAGE_CHARACTERS + 1), "characters"),
        ("<input>" * (MAX_CONTROLS + 1), "controls"),
        ("<div>" * 2100 + "<input>", "nested"),
    ],
    ids=["long", "crowded", "deep"],
)
def test_a_page_past_a_limit_is_refused(html, message):
    with pytest.raises(VidasError, match=message):
        detect_forms(html)


def test_a_page_just_inside_the_limits_is_read():
    [form] = detect_forms(
        "<form>" + "<div>" * 1000 + "Town" + "</div>" * 1000 + "<b>" * 2000 + "<input name=q>"
    )
    assert form.fields[0].name == "q"


TAGS = ["form", "div", "table", "tr", "td", "label", "span", "select", "template", "a", "html"]
PIECES = st.sampled_from(
    [
        *(f"<{end}{tag}>" for tag in TAGS for end in ("", "/")),
        *(
            "<input>",
            "<input type=radio name=r>",
            "<input type=hidden>",
            "<button>",
            "<option>",
            "<br>",
            "<form id=f>",
        ),
        *(
            "<input form=f id=i aria-labelledby='i f'>",
            "<label for=i>",
            "<a onclick=submit()>",
            "Name:",
            "<!--",
            "-->",
        ),
    ]
)


@given(st.lists(PIECES | st.text(max_size=3), max_size=40).map("".join))
def test_any_markup_gives_forms_whose_positions_are_parsels(html):
    elements = Selector(html or " ", type="html").xpath("//input|//select|//textarea|//button")
    controls = [
        control
        for form in detect_forms(html, URL)
        for control in form.controls
        if control.position is not None
    ]
    assert len({control.position for control in controls}) == len(controls)
    for control in controls:
        element = elements[control.position]
        tag = element.root.tag
        assert control.kind == element.attrib.get(
            "type", {"input": "text", "button": "submit"}.get(tag, tag)
        )
        assert control.label is None or control.label == " ".join(control.label.split()) != ""


def test_detecting_loads_no_numerical_library():
    code = (
        "import sys, vidas.forms as f; f.detect_forms('<input>'); sys.exit('numpy' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
