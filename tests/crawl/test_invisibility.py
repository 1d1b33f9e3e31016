"""What a callback gets from a watched page behaves as it does in plain Scrapy."""

import copy
import dataclasses
import enum
import marshal
import pickle

import pytest
import yaml
from scrapy import Selector
from scrapy.http import HtmlResponse
from scrapy.linkextractors import LinkExtractor
from scrapy.loader import ItemLoader
from scrapy.utils.response import response_from_dict

from tests.crawl.test_properties import after, watching
from tests.support import shop
from tests.support.project import in_order
from vidas.crawl.selectors import is_recordable, recorder_of
from vidas.monitor.run import Run, SiteState
from vidas.monitor.site import SiteMonitor

HTML = """<html><head><base href="/shop/"></head><body><h1 class="name">Caf\xe9 <b>lamp</b></h1>
<img class="photo" src="/1.png" alt="Lamp"><script>{"a": [1, "x"]}</script>
<ul><li><a href="a">A</a></li><li><a href="b">B</a></li><li><a href="c">C</a></li></ul>"""


class Helpful(HtmlResponse):
    def heading(self):
        return self.css("h1::text").get()


class Slotted(HtmlResponse):
    __slots__ = ("shop",)

    def __init__(self, *args, **kwargs):
        super().__init__(*args, **kwargs)
        self.shop = "north"


class Demanding(HtmlResponse):
    """Its constructor takes an argument that `replace()` does not pass."""

    def __init__(self, url, shop, **kwargs):
        super().__init__(url, **kwargs)
        self.shop = shop


class Sealed(HtmlResponse):
    def __init_subclass__(cls):
        raise TypeError("final")


def parsed_and_edited(url, **kwargs):
    response = HtmlResponse(url, **kwargs)
    response.css("b").drop()
    return response


RESPONSES = {
    "plain": HtmlResponse,
    "methods": Helpful,
    "slots": Slotted,
    "constructor": lambda url, **kwargs: Demanding(url, "south", **kwargs),
    "final": Sealed,
    "edited by a middleware": parsed_and_edited,
}


@dataclasses.dataclass
class Product:
    image: dict


class Queries(str, enum.Enum):  # noqa: UP042  StrEnum prints as its value, and this does not.
    CSS = "h1::text"
    XPATH = "//h1/text()"


def described(response):
    return type(response), response.body, getattr(response, "shop", None), response.css("b").get()


def dropped_from_copy(response, make_copy):
    make_copy(response).css("li").drop()
    return response.css("li").getall()


def loaded(response):
    loader = ItemLoader({}, response=response)
    loader.nested_css("ul").add_css("links", "a::attr(href)")
    loader.selector.css("li").drop()
    return loader.load_item(), repr(loader.selector), len(response.css("li"))


def changed_attributes(response):
    image = response.css("img")[0]
    image.attrib["src"] = "other"
    return image.attrib, image.attrib is image.attrib


PROBES = {
    "attrib type": lambda r: (type(r.css("img").attrib), type(r.css("img")[0].attrib)),
    "attrib of nothing": lambda r: r.css("video").attrib,
    "attrib of a text": lambda r: r.css("h1::text").attrib,
    "attrib key": lambda r: (r.css("img").attrib["src"], r.css("img").attrib.get("x", "none")),
    "attrib missing key": lambda r: r.css("img").attrib["x"],
    "attrib asdict": lambda r: dataclasses.asdict(Product(r.css("img").attrib)),
    "attrib marshal": lambda r: marshal.loads(marshal.dumps(r.css("img").attrib)),
    "attrib pickle": lambda r: pickle.dumps(r.css("img").attrib),
    "attrib deepcopy": lambda r: copy.deepcopy(r.css("img").attrib),
    "attrib yaml": lambda r: yaml.safe_dump(r.css("img").attrib),
    "attrib changed": changed_attributes,
    "string types": lambda r: [
        (type(hit.get()), type(hit.root), hit.get() is hit.root)
        for hit in r.xpath("//a/@href | //a/text()") + r.xpath("string(//h1)")
    ],
    "default": lambda r: r.css("video").get(default=HTML) is HTML,
    "other results": lambda r: [r.xpath(x)[0].root for x in ("count(//a)", "boolean(//a)")],
    "re": lambda r: (r.css("a").re(r"\w<"), r.css("a").re_first("z", "none")),
    "jmespath": lambda r: r.css("script::text").jmespath("a").getall(),
    "enum queries": lambda r: (r.css(Queries.CSS).get(), r.xpath(Queries.XPATH).get()),
    "bad css": lambda r: r.css("a["),
    "bad xpath": lambda r: r.xpath("//a["),
    "no query": lambda r: r.css(None),
    "no such method": lambda r: r.css("a").text,
    "no such method on a hit": lambda r: r.css("a")[0].text,
    "repr": lambda r: repr((r, r.selector, r.css("li a"), r.css("li").xpath("a/@href"))),
    "str": lambda r: (str(r.selector), str(r.css("a")), f"{r.css('a')[0]}"),
    "slices": lambda r: [r.css("a")[s].getall() for s in (slice(1, None), slice(None, None, -2))],
    "slice of a slice": lambda r: r.css("a")[1:][-1:].attrib,
    "bad index": lambda r: r.css("a")[9],
    "bad slice": lambda r: r.css("a")[:"b"],
    "list methods": lambda r: (r.css("a").pop().get(), [*map(str, reversed(r.css("a")))]),
    "selector": lambda r: (r.selector is r.selector, r.selector.response is r, r.selector.type),
    "base": lambda r: (r.selector.root.base_url, r.urljoin("x")),
    "own selector": lambda r: type(r.selector)(r, type="xml").css("H1, img").getall(),
    "loader": loaded,
    "follow": lambda r: [request.url for request in r.follow_all(css="a")],
    "link extractor": lambda r: LinkExtractor(restrict_css="ul").extract_links(r),
    "response": described,
    "vars": lambda r: vars(r),
    "to_dict": lambda r: r.to_dict(),
    "from_dict": lambda r: described(response_from_dict(r.to_dict())),
    "replace": lambda r: described(r.replace(body=b"<b>new</b>")),
    "copy": lambda r: described(r.copy()),
    "shallow copy": lambda r: described(copy.copy(r)),
    "deepcopy": lambda r: described(copy.deepcopy(r)),
    "drop from a copy": lambda r: dropped_from_copy(r, type(r).copy),
    "drop from a deepcopy": lambda r: dropped_from_copy(r, copy.deepcopy),
    "pickle": lambda r: described(pickle.loads(pickle.dumps(r))),
    "pickle names no vidas": lambda r: b"vidas" in pickle.dumps(r),
    "pickle after a query": lambda r: (r.css("a"), pickle.dumps(r)),
    "pickle a hit": lambda r: pickle.dumps(r.css("a")[0]),
    "pickle hits": lambda r: pickle.dumps(r.css("a")),
}


def outcome(probe, response):
    try:
        return probe(response)
    except Exception as error:
        return type(error), str(error)


@pytest.mark.parametrize("probe", PROBES.values(), ids=PROBES)
def test_a_watched_response_gives_what_a_plain_one_does(probe):
    for make in RESPONSES.values():
        site = SiteMonitor("shop.test", SiteState(), Run())
        for _ in ("new queries", "known queries"):
            plain, watched = (
                make("http://shop.test/", body=HTML.encode(), encoding="utf-8") for _ in range(2)
            )
            assert is_recordable(watched)
            with watching(site, watched):
                assert recorder_of(watched)
                assert outcome(probe, watched) == outcome(probe, plain)
            site = after(site)


class OwnSelector(HtmlResponse):
    @property
    def selector(self):
        return Selector(text=self.text.replace("$", "USD "))


class OwnText(HtmlResponse):
    @property
    def text(self):
        # A response has no meta until it has left the downloader middlewares.
        return super().text.replace("$", f"{len(self.meta) > 0} ")


class Wrapping:
    def __init__(self, kind):
        self.kind = kind

    @classmethod
    def from_crawler(cls, crawler):
        return cls(crawler.settings["RESPONSE_CLASS"])

    def process_response(self, request, response):
        return response.replace(cls=self.kind)


class Naming(shop.Shop):
    def parse_item(self, response):
        yield shop.extract(response) | {"class": response.to_dict()["_class"]}


@pytest.mark.parametrize("kind", [OwnSelector, OwnText])
def test_a_response_that_is_read_in_its_own_way_is_left_alone(project, web, kind):
    web.pages = shop.pages()
    settings = {"DOWNLOADER_MIDDLEWARES": {Wrapping: 500}, "RESPONSE_CLASS": kind}
    plain = project.crawl(Naming, settings, plain=True)

    crawl = project.crawl(Naming, settings)

    assert in_order(crawl.items) == in_order(plain.items)
    assert (crawl.stats["vidas/items_checked"], crawl.errors) == (24, [])


@pytest.mark.parametrize("priority", [-5, 0, 950])
def test_a_projects_own_response_class_is_kept_and_repaired(project, web, priority):
    settings = {"DOWNLOADER_MIDDLEWARES": {Wrapping: priority}, "RESPONSE_CLASS": Slotted}
    web.pages = shop.pages()
    project.crawl(Naming, settings)
    web.pages = shop.pages(shop.NEW)

    crawl = project.crawl(Naming, settings)

    expected = [item | {"class": f"{__name__}.Slotted"} for item in shop.products()]
    assert (in_order(crawl.items), crawl.verdict) == (in_order(expected), "repaired")


def _by_variable(response, name="src"):
    return response.css("img.photo").attrib[name]


def _kept(response):
    attributes = response.css("img.photo")[0].attrib
    return response.urljoin(attributes["src"])


READERS = {
    "subscript": lambda response: response.css("img.photo").attrib["src"],
    "get": lambda response: response.css("img.photo")[0].attrib.get("src"),
    "variable": _by_variable,
    "kept": _kept,
}


class Photos(shop.Shop):
    def parse_item(self, response):
        source = READERS[self._reader](response)
        yield {"name": response.css("h1::text").get(), "photo": source.rpartition("/")[2]}


@pytest.mark.parametrize("reader", READERS)
def test_a_query_whose_attribute_is_read_is_repaired(project, web, reader):
    def site(kind):
        return shop.pages(
            lambda number: (
                '<img class="logo" src="/logo.png" alt="Shop"><h1>{name}</h1>'
                f'<img class="{kind}" alt="Photo" src="/p/photo-{number}.png">'
            )
        )

    web.pages = site("photo")
    before = project.crawl(Photos, _reader=reader)
    web.pages = site("figure")

    crawl = project.crawl(Photos, _reader=reader)

    assert (in_order(crawl.items), crawl.verdict) == (in_order(before.items), "repaired")
    assert len(crawl.items) == 24


@pytest.mark.parametrize(
    ("read", "attribute"),
    [
        (lambda hits: hits.attrib["alt"], "alt"),
        (lambda hits: hits[0].attrib.get("alt", ""), "alt"),
        (lambda hits: (hits.attrib, "alt"), None),
        (lambda hits: hits.attrib, None),
    ],
)
def test_an_attribute_that_the_code_names_is_known_though_it_is_not_yielded(read, attribute):
    response = HtmlResponse("http://shop.test/", body=HTML, encoding="utf-8")
    with watching(SiteMonitor("shop.test", SiteState(), Run()), response):
        read(response.css("img"))
        (use,) = recorder_of(response)._trace.uses.values()
    assert use.attribute == attribute
