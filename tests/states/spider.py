"""The source code of a site's spider, composed of random idioms."""

import re
from textwrap import indent

_HEAD = """\
import scrapy
from itemloaders.processors import Identity, TakeFirst
from scrapy.loader import ItemLoader


class Loader(ItemLoader):
    default_item_class = dict
    default_output_processor = TakeFirst()
    files_out = paragraphs_out = Identity()


class Spider(scrapy.Spider):
    name = "s"

    def __init__(self, _start_urls):
        super().__init__(start_urls=_start_urls)

    def file(self, response):
        pass
"""
_PAGERS = {
    "next link": (
        'if url := response.css("a.{next}::attr(href)").get():\n    EMIT response.follow(url)'
    ),
    "rel": 'for link in response.css("a[rel=next]"):\n    EMIT response.follow(link)',
    "attrib": (
        'link = response.css(".{pager} .{next}")\n'
        'if len(link):\n    EMIT response.follow(link.attrib["href"])'
    ),
    "numbers": 'for request in response.follow_all(css=".{pager} a.{page}"):\n    EMIT request',
    "words": (
        """url = response.xpath('//nav/a[.="NEXT"]/@href').get()\n"""
        "if url is not None:\n    EMIT response.follow(url)"
    ),
}


class SpiderCode:
    """A spider's `source`, and the names of its `idioms`."""

    def __init__(self, site):
        self._site = site
        self._chance = chance = site.theme.chance("spider")
        self._style = chance.choice(["literal", "literal", "assignments", "loader"])
        self._returns_list = chance.random() < 0.25
        self.idioms = [self._style] + ["returns lists"] * self._returns_list
        if site.layout == "direct":
            methods = self._method("parse", self._detail())
        else:
            methods = self._method("parse", self._listing())
        if site.layout == "details":
            methods += self._method("detail", self._detail())
        self.source = _HEAD + re.sub(
            r"\{([a-z-]+)\}", lambda found: site.theme.css_class(found[1]), methods
        )

    def _pick(self, about, idioms):
        loading = [name for name in idioms if name.startswith("loader")]
        names = [name for name in idioms if name not in loading]
        if self._style == "loader" and loading and self._chance.random() < 0.7:
            names = loading
        name = self._chance.choice(names)
        self.idioms.append(f"{about}: {name}")
        return idioms[name]

    def _method(self, name, body):
        if self._returns_list:
            body = re.sub(r"EMIT (.*)", r"output.append(\1)", f"output = []\n{body}\nSTOP")
        body = body.replace("EMIT", "yield")
        body = body.replace("STOP", "return output" if self._returns_list else "return")
        return f"\n    def {name}(self, response):\n{indent(body, ' ' * 8)}\n"

    def _detail(self):
        return self._record("h1.{title}").replace("HERE", "response").replace("SKIP", "STOP")

    def _listing(self):
        site = self._site
        rows = self._pick(
            "rows",
            {
                "by class": f"{site.row_tag}.{{card}}",
                "in their list": ".{results} .{card}",
                "children": f".{{results}} > {site.row_tag}",
            },
        )
        guards = {"none": "", "on rows": f'if not response.css("{rows}"):\n    STOP\n'}
        if site.has_empty_notice:
            guards["on notice"] = 'if response.css("p.{message}"):\n    STOP\n'
        code = self._pick("listing guard", guards) if self._chance.random() < 0.4 else ""
        loop = f'for row in response.css("{rows}"):\n'
        if site.layout == "rows":
            record = self._record("a.{name}").replace("HERE", "row").replace("SKIP", "continue")
            code += loop + indent(record, "    ")
        else:
            follow = "    EMIT response.follow({}, self.detail)".format
            code += self._pick(
                "links",
                {
                    "in rows": loop + follow('row.css("a.{name}::attr(href)").get()'),
                    "attrib": loop + follow('row.css("h3 a").attrib["href"]'),
                    "getall": (
                        f'for url in response.css("{rows} h3 a::attr(href)").getall():\n'
                        + follow("url")
                    ),
                    "follow_all": (
                        f'for request in response.follow_all(css="{rows} a.{{name}}", '
                        "callback=self.detail):\n    EMIT request"
                    ),
                },
            )
        if site.depth > 1:
            code += "\n" + self._pick("pager", _PAGERS).replace("NEXT", site.theme.say("next"))
        return code

    def _record(self, title):
        """Return the code that makes one item."""
        lines = [f'@title HERE.css("{title}::text").get()']
        if self._chance.random() < 0.5:
            link = 'HERE.css("a.{name}::attr(href)").get()'
            lines.append(f"@url {link if self._site.layout == 'rows' else 'response.url'}")
        for part in self._site.parts:
            lines += self._pick(part.state, part.idioms()).split("\n")
        code = "\n".join(lines)
        field = re.compile(r"^@(\w+) (.*)$", re.MULTILINE)
        if self._style == "loader":
            code = field.sub(r'loader.add_value("\1", \2)', code)
            keyword = "selector" if self._site.layout == "rows" else "response"
            return f"loader = Loader({keyword}=HERE)\n{code}\nEMIT loader.load_item()"
        if self._style == "assignments":
            return "item = {}\n" + field.sub(r'item["\1"] = \2', code) + "\nEMIT item"
        statements = [line for line in lines if not field.match(line)]
        entries = [f'    "{name}": {value},' for name, value in field.findall(code)]
        return "\n".join([*statements, "item = {", *entries, "}", "EMIT item"])
