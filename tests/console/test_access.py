"""Who is let in, and what is refused."""

import socket
from urllib.request import ProxyHandler, build_opener

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import html

from tests.support.web import Reply
from vidas.documents.page import Page
from vidas.services.sanitize import sanitize

TOKEN = "open=sesame, open sesame"
SAMPLES = {
    "cluster": 1,
    "number": 1,
    "incident": 1,
    "repair": 1,
    "form": 1,
    "change": 1,
    "side": "new",
    "name": "shop",
}


def routes(client, method):
    """An address for each route of the application, so that a new one is tested too."""
    adapter = client.application.url_map.bind("localhost")
    for rule in client.application.url_map.iter_rules():
        if method in rule.methods and rule.endpoint != "static":
            decisions = getattr(rule._converters.get("decision"), "items", [None])
            for values in (SAMPLES | {"decision": decision} for decision in sorted(decisions)):
                yield adapter.build(
                    rule.endpoint, {name: values[name] for name in rule.arguments}, method
                )


def states(project):
    return [
        record["state"]
        for kind in ("repairs", "incidents")
        for record in project.ask(kind, "--all")
    ]


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://elsewhere.example"},
        {"Origin": "http://localhost:9999"},
        {"Origin": "http://localhost.elsewhere.example"},
        {"Origin": "null"},
        {"Referer": "http://elsewhere.example/localhost"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
    ids=str,
)
def test_no_change_is_taken_from_another_site(redesigned, client, headers):
    del client.environ_base["HTTP_ORIGIN"]
    before = states(redesigned)

    assert {client.post(path, headers=headers).status_code for path in routes(client, "POST")} == {
        403
    }
    assert states(redesigned) == before


def test_a_script_may_use_the_api_but_not_the_pages_forms(redesigned, client):
    del client.environ_base["HTTP_ORIGIN"]

    assert client.post("/repairs/1/reject").status_code == 403
    assert client.post("/api/repairs/1/reject").json["state"] == "rejected"


def test_reading_decides_nothing(redesigned, client):
    before = states(redesigned)

    for path in [*routes(client, "POST"), *routes(client, "GET")]:
        assert (
            client.get(
                path, query_string={"by": "css", "answer": "h2::text", "accept": "true"}
            ).status_code
            < 500
        )

    assert states(redesigned) == before


@pytest.mark.parametrize(
    "path", ["/incidents/1?by=css&answer=h2", "/incidents/1/changes/1/new?css=h2"]
)
def test_a_link_from_another_site_runs_no_selector(redesigned, client, path):
    assert client.get(path, headers={"Sec-Fetch-Site": "same-origin"}).status_code == 200
    assert client.get(path, headers={"Sec-Fetch-Site": "cross-site"}).status_code == 403
    assert client.get("/incidents/1", headers={"Sec-Fetch-Site": "cross-site"}).status_code == 200


@pytest.mark.parametrize(
    ("host", "access", "status"),
    [
        ("127.0.0.1:8642", {}, 200),
        ("LOCALHOST:9000", {}, 200),
        ("[::1]:8642", {}, 200),
        ("elsewhere.example", {}, 400),
        ("127.0.0.1.elsewhere.example", {}, 400),
        ("elsewhere.example@localhost", {}, 400),
        ("[", {}, 400),
        ("192.0.2.7", {}, 400),
        ("192.0.2.7", {"token": TOKEN}, 200),
        ("elsewhere.example", {"token": TOKEN, "names": ["crawls.example"]}, 400),
        ("crawls.example:443", {"token": TOKEN, "names": ["crawls.example"]}, 200),
    ],
)
def test_only_its_own_host_names_are_answered(redesigned, connect, host, access, status):
    headers = {"Host": host, "Authorization": f"Bearer {TOKEN}"}

    for path in ("/", "/api/status", "/metrics", "/static/base.css"):
        with connect(**access).get(path, headers=headers) as response:
            assert response.status_code == status, path


@pytest.mark.parametrize(
    "given", [None, "Bearer ", "Bearer wrong", f"Bearer {TOKEN}x", "Bearer é", "Basic Og=="]
)
def test_with_a_token_nothing_opens_without_it(redesigned, connect, given):
    client, headers = connect(token=TOKEN), {"Authorization": given} if given else {}

    for method in ("GET", "POST"):
        answers = [
            client.open(path, method=method, headers=headers) for path in routes(client, method)
        ]
        assert {answer.status_code for answer in answers} == {401}
        assert not any("shop" in answer.text.replace("/spiders/shop", "") for answer in answers)


@pytest.mark.parametrize(
    "back", ["//elsewhere.example", "/\\elsewhere.example", "http://elsewhere.example", "/\t/a"]
)
def test_a_form_leads_back_only_into_the_console(redesigned, connect, back):
    client = connect(token=TOKEN)

    assert client.post("/sign-in", data={"token": TOKEN, "back": back}).location == "/"
    assert client.post("/repairs/1/reject", data={"back": back}).location == "/"


def test_every_answer_carries_a_policy(redesigned, client):
    for path in [*routes(client, "GET"), "/nowhere"]:
        policy = client.get(path).headers["Content-Security-Policy"]

        assert "default-src 'none'" in policy
        assert policy.startswith("sandbox;") if "/changes/" in path else "unsafe" not in policy


def test_adding_by_address_reads_no_file(redesigned, client, web, tmp_path):
    (saved := tmp_path / "saved.html").write_text(
        '<html><form><input name="q"><button>Go</button></form></html>'
    )
    web.pages = {"/away": Reply(status=302, headers={"Location": saved.as_uri()})}

    for url in (saved.as_uri(), f"file://localhost{saved}", str(saved), f"{web.url}/away"):
        for path in ("/api/forms", "/api/forms/search"):
            assert client.post(path, json={"url": url}).status_code == 400, url

    assert client.get("/api/forms").json == []


def test_no_link_has_a_page_fetched(redesigned, client, web):
    for path in routes(client, "GET"):
        for name in ("q", "url", "labels"):
            client.get(path, query_string={name: web.url})

    assert web.requests == []


@pytest.mark.parametrize("words", [("--host", "127.0.0.2"), ("--allow-host", "crawls.example")])
def test_any_other_address_needs_a_token(project, monkeypatch, words):
    refused = project.vidas("console", *words)
    monkeypatch.setenv("VIDAS_CONSOLE_TOKEN", "hunter2")
    short = project.vidas("console", *words)

    assert (refused.exit_code, short.exit_code) == (1, 1)
    assert "needs a token. Set VIDAS_CONSOLE_TOKEN" in refused.stderr
    assert "16 or more characters" in short.stderr
    assert "hunter2" not in short.stderr


def test_a_port_that_is_taken_is_named(project):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = project.vidas("console", "--port", taken.getsockname()[1])

    assert result.exit_code == 1
    assert "already in use. Choose another with --port." in result.stderr


def test_it_listens_on_loopback_and_makes_no_store(project, start):
    address = start()

    with build_opener(ProxyHandler({})).open(address) as response:
        assert "There is no store at" in response.read().decode()
    assert address.startswith("http://127.0.0.1:")
    assert not project.state.exists()


PIECES = [
    *(
        f"<{tag}>"
        for tag in (
            "style",
            "svg",
            "math",
            "noscript",
            "xmp",
            "textarea",
            "select",
            "table",
            "x:y",
            "p",
        )
    ),
    *(
        "</style>",
        "</noscript>",
        "</p>",
        "<!--",
        "-->",
        "<![CDATA[",
        "<?x ",
        '<p title="',
        '">',
        "\x01",
        "\ufffe",
    ),
    *(
        "<script>1</script>",
        '<link rel="preconnect" href="/a">',
        '<a href="/a" onclick="1">',
        "<img src=/a>",
    ),
    *(
        '<meta http-equiv="refresh" content="0">',
        "<plaintext>",
        "<frameset>",
        '<p {a}="1" \x02=2>',
        "&lt;link&gt;",
    ),
]


@given(st.lists(st.sampled_from(PIECES), max_size=12))
def test_no_markup_leaves_anything_that_runs_loads_or_leads_away(pieces):
    page = Page(f"<b>Marked</b>{''.join(pieces)}")

    shown = sanitize(page, right=page.root.iter("*"))

    assert not any(
        f"<{tag}" in shown
        for tag in ("script", "link", "meta", "svg", "math", "frame", "xmp", "!--")
    )
    assert html.fromstring(shown).xpath("//@href | //@src | //@onclick") == []
    assert "Marked" in shown


def test_a_stored_page_keeps_its_styles_and_its_marks_whatever_the_tags():
    page = Page(
        '<html lang="pt"><head><title>Gone</title><style>.dark > p { color: red }</style></head>'
        '<body class="dark" onload="1"><script>"Gone"</script><p data-vidas="right">Plain</p>'
        '<form hidden><x-price style="display: none">$4</x-price></form>'
        '<img src="data:image/png;base64,AA"><svg><desc>Gone</desc></svg></body></html>'
    )

    text = sanitize(page, right=page.root.xpath("//script | //x-price"))

    shown = html.document_fromstring(text)
    (marked,) = shown.xpath("//*[@data-vidas='right']")
    assert (marked.text, marked.get("id"), marked.get("style")) == ("$4", "vidas-mark", "")
    assert (shown.get("lang"), shown.body.get("class")) == ("pt", "dark")
    assert shown.xpath("//@hidden | //@onload | //@src") == ["data:image/png;base64,AA"]
    assert ".dark > p" in text
    assert "Gone" not in text


def test_a_copied_cookie_stops_working_at_sign_out(redesigned, connect):
    client = connect(token=TOKEN)
    client.post("/sign-in", data={"token": TOKEN})
    cookie = client.get_cookie(client.application.config["SESSION_COOKIE_NAME"])
    assert client.get("/").status_code == 200

    client.post("/sign-out")
    client.set_cookie(cookie.key, cookie.value)

    assert client.get("/").status_code == 401


def test_a_button_pressed_after_a_restart_leads_to_the_sign_in_form(redesigned, connect):
    headers = {"Referer": "http://localhost/incidents/1"}

    answer = connect(token=TOKEN).post("/repairs/1/accept", headers=headers)

    assert (answer.status_code, 'name="token"' in answer.text) == (401, True)
    assert 'value="/incidents/1"' in answer.text
