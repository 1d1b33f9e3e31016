"""``vidas wrap``"""

import re
import threading
from pathlib import Path

import pytest

from tests.support import shop
from tests.support.web import Reply
from vidas.services import fetching
from vidas.wrappers.yaml_nodes import MAX_FILE_BYTES


def write_examples(page="a.html", name="Lantern"):
    Path("a.html").write_text("<h1>Lantern</h1>")
    Path("e.yaml").write_text(
        f"schema: {{name: text}}\nexamples:\n- page: {page}\n  values: {{name: {name}}}\n"
    )


def test_it_shows_what_the_wrapper_extracts(project):
    write_examples()
    result = project.vidas("wrap", "e.yaml")
    assert result.output.splitlines() == [
        "a.html: 1 item",
        '  {"name": "Lantern"}',
        "Wrote e.wrapper.yaml. Run it with: scrapy crawl wrapper "
        "-a wrapper=e.wrapper.yaml -a start=URL",
    ]
    assert (
        Path("e.wrapper.yaml")
        .read_text()
        .endswith("version: 1\nfields:\n  name:\n    css: h1::text\n")
    )


def test_a_file_is_replaced_only_on_request_and_the_examples_never(project):
    write_examples()
    Path("w.yaml").write_text("mine")
    refused = project.vidas("wrap", "e.yaml", "-o", "w.yaml")
    assert (refused.exit_code, Path("w.yaml").read_text()) == (1, "mine")
    assert "--force" in refused.output
    assert project.vidas("wrap", "e.yaml", "-o", "w.yaml", "--force").exit_code == 0
    assert "h1::text" in Path("w.yaml").read_text()
    assert (
        "is the examples file" in project.vidas("wrap", "e.yaml", "-o", "e.yaml", "--force").output
    )
    assert "Cannot write" in project.vidas("wrap", "e.yaml", "-o", "nowhere/w.yaml").output


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_saved_page_is_read_in_its_encoding(project, encoding):
    write_examples(name="Café")
    Path("a.html").write_bytes("<h1>Café</h1>\r\n".encode(encoding))
    assert '{"name": "Café"}' in project.vidas("wrap", "e.yaml").output


def test_scraped_text_cannot_drive_the_terminal(project):
    write_examples()
    Path("e.yaml").write_text(Path("e.yaml").read_text().replace("text", "[text]"))
    Path("a.html").write_text("<ul><li>Lantern</li><li>Mug\u202e\x1b[2J</li></ul>")
    output = project.vidas("wrap", "e.yaml").output
    assert "Mug\\u202e" in output
    assert output.replace("\n", "").isprintable()


def test_missing_and_oversized_files(project):
    write_examples(page="a.htm")
    assert (
        "e.yaml:3: There is no file a.htm. The nearest is 'a.html'."
        in project.vidas("wrap", "e.yaml").output
    )
    Path("e.yaml").write_text("#" * (MAX_FILE_BYTES + 1))
    assert "larger than the limit of 256,000 bytes" in project.vidas("wrap", "e.yaml").output


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Reply("No", 403), "the server answers HTTP 403"),
        (Reply("x" * 2000), "it is larger than the limit of 1,000 bytes"),
        (
            Reply("{}", headers={"Content-Type": "application/json"}),
            "it is application/json, not HTML",
        ),
        (Reply(status=302, headers={"Location": "/a"}), "the server answers HTTP 302"),
    ],
)
def test_a_page_that_cannot_be_fetched(project, web, monkeypatch, reply, cause):
    monkeypatch.setattr(fetching, "MAX_PAGE_BYTES", 1000)
    web.pages["/a"] = reply
    write_examples(page=f"{web.url}/a")
    result = project.vidas("wrap", "e.yaml")
    assert result.exit_code == 1
    assert f"e.yaml:3: Cannot fetch {web.url}/a: {cause}." in result.output
    assert not Path("e.wrapper.yaml").exists()


def test_a_server_that_does_not_answer(project, web, monkeypatch):
    monkeypatch.setattr(fetching, "TIMEOUT_SECONDS", 0.05)
    released = threading.Event()
    web.pages["/a"] = lambda: released.wait() and ""
    write_examples(page=f"{web.url}/a")
    output = project.vidas("wrap", "e.yaml").output
    released.set()
    assert "it takes more than 0.05 seconds" in output


def test_a_redirect_is_followed_only_on_the_site(project, web):
    elsewhere = web.url.replace("127.0.0.1", "localhost")
    web.pages = {
        "/a": Reply(status=301, headers={"Location": f"{elsewhere}/b"}),
        "/b": "<h1>Lantern</h1>",
    }
    write_examples(page=f"{web.url}/a")
    assert f"it redirects to another site, {elsewhere}/b" in project.vidas("wrap", "e.yaml").output
    assert web.requests == ["GET /a"]
    web.pages["/a"].headers["Location"] = "/b"
    assert project.vidas("wrap", "e.yaml").exit_code == 0


def test_a_password_is_not_shown(project, web):
    write_examples(page=web.url.replace("//", "//ann:hunter2@"))
    output = project.vidas("wrap", "e.yaml").output
    assert "user name" in output
    assert "hunter2" not in output


def test_a_saved_page_needs_its_url_to_be_linked_to(project, web):
    web.pages = shop.pages()
    write_examples(name=shop.product(1)["name"])
    Path("a.html").write_text(web.pages["/item/1"])
    examples = f"start: {web.url}/\n{Path('e.yaml').read_text()}"
    Path("e.yaml").write_text(examples)
    assert "e.yaml:4: Add 'url'" in project.vidas("wrap", "e.yaml").output
    Path("e.yaml").write_text(f"{examples}  url: {web.url}/item/1\n")
    project.vidas("wrap", "e.yaml")
    assert "links:\n  css: a.item::attr(href)" in Path("e.wrapper.yaml").read_text()
    assert "GET /logout" not in web.requests


def test_the_manual_shows_what_really_happens(project, web):
    manual = (
        (Path(__file__).parents[2] / "docs" / "wrappers.md")
        .read_text()
        .replace("https://shop.example", web.url)
    )
    examples, output, wrapper = re.findall(r"```\w+\n(.*?)```", manual, re.DOTALL)[:3]
    goods = [
        ("Cedar Lantern", "$12.50", "garden light"),
        ("Opal Mug", "", "kitchen"),
        ("Ivory Jug", "$8.00", "table"),
    ]
    for number, (name, price, tags) in enumerate(goods, 7):
        items = "".join(f"<li>{tag}</li>" for tag in tags.split())
        offer = f'<p class="price">{price}</p>' * bool(price)
        web.pages[f"/item/{number}"] = shop.framed(
            f'<h1>{name}</h1>{offer}<ul class="tags">{items}</ul>'
        )
    links = [
        shop.OLD_LINK.format(number=number, name=good[0]) for number, good in enumerate(goods, 7)
    ]
    web.pages["/"] = shop.framed(
        f'<ul>{links[0]}{links[1]}</ul><a rel="next" href="/?page=2">More</a>'
    )
    web.pages["/?page=2"] = shop.framed(f"<ul>{links[2]}</ul>")
    Path("shop.yaml").write_text(examples)
    assert "$ vidas wrap shop.yaml\n" + project.vidas("wrap", "shop.yaml").output == output
    assert Path("shop.wrapper.yaml").read_text() == wrapper
