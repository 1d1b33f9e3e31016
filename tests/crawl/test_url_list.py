import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vidas.crawl.url_list import MAX_LIST_BYTES, read_url_list
from vidas.errors import VidasError
from vidas.urls import split_urls, typed_url

A, B = "https://a.example/café", "https://b.example/find?q=1&page=2"


def read(tmp_path, content):
    path = tmp_path / "sites.txt"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_url_list(path)


@pytest.mark.parametrize(
    "content",
    [
        f"{A}\n{B}",
        f"\ufeff{A}\r\n\r\n  {B}  \r\n",
        f"{A}\r{B}\r",
        f"{A}\r\n{B}\r\n".encode("utf-16"),
        f"{A}\n{B}\n".encode("cp1252"),
        f"# Shops, see https://c.example/\n{A}  # the first\n#https://d.example/\n{B}\n",
        f"url\n{A}\n{B}\n",
        f"Our sites\n\nName;Address;Visits\nAmazon.com;{A};3\n;;\nB;{B};\n",
        f'url,name\n{A},Café\n"{B}","B, Inc."\n',
        f"#,url\n1,{A}\n2,{B}\n",
        f"A\t{A}\nB\t{B}\n",
        f"{A};\n{B};\n",
        f"{A}, {B}",
        f"{A},{B}",
        f'- <{A}>\n2. "{B}"\n',
        f'["{A}",\n "{B}"]',
        f"{A}\n{B}\n{A}#top\n",
        "a.example/café\nb.example/find?q=1&page=2\n",
    ],
)
def test_a_list_reads_the_same_however_it_was_saved(tmp_path, content):
    found = read(tmp_path, content)
    assert (found.urls, found.problems) == ((A, B), ())


@pytest.mark.parametrize(
    "urls",
    [
        ["https://a.example/?ids=1,2"],
        ["https://a.example/cart;session=1"],
        ["https://a.example/at/1,2", "https://b.example/"],
        ["https://a.example/wiki/Form_(web)", "https://a.example/?go=https://b.example/"],
    ],
)
def test_punctuation_inside_a_url_is_kept(tmp_path, urls):
    assert list(read(tmp_path, "\n".join(urls)).urls) == urls


def test_a_bad_line_is_named_and_the_rest_is_read(tmp_path):
    found = read(tmp_path, f"htp://typo.example\n{A}\nask \x1b[2J Ann\nfile:///etc/hosts\n{B}\n")
    assert found.urls == (A, B)
    assert [problem.split("sites.txt:")[1][0] for problem in found.problems] == ["1", "3", "4"]
    assert "\x1b" not in "".join(found.problems)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("\n# nothing\n", "holds no URL"),
        (b"PK\x03\x04\x14\x00", "Save it as plain text or CSV"),
        ('<urlset xmlns="http://a.example/ns">', "not a list of URLs"),
        pytest.param(b"a" * (MAX_LIST_BYTES + 1), "larger than the limit", id="huge"),
    ],
)
def test_a_file_that_is_no_list_is_refused(tmp_path, content, message):
    with pytest.raises(VidasError, match=message):
        read(tmp_path, content)


def test_typed_urls():
    words = split_urls("a.example,b.example www.c.example/?x=1,2;127.0.0.1:81")
    assert words[:2] == ["a.example", "b.example"]
    assert [
        typed_url(text) for text in ("127.0.0.1:81", "ann@a.example", "sites.txt", "http://")
    ] == [
        "http://127.0.0.1:81",
        *[None] * 3,
    ]


@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    st.lists(
        st.sampled_from(
            [A, "http://[", "www.", *'",;\t\n\r#|<'],
        )
        | st.text(max_size=4)
    ).map("".join)
)
def test_any_text_gives_urls_or_a_clear_error(tmp_path_factory, text):
    try:
        urls = read(tmp_path_factory.getbasetemp(), text).urls
    except VidasError:
        return
    assert all(typed_url(url) == url for url in urls)
