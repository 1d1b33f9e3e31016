"""The parts of a record: how each looks in and out of its state, and how spiders read it.

An idiom is lines of Python. In them `HERE` is the page or row, `.{meaning}` is a class of the
site, `@field expression` fills a field, `SKIP` leaves the record out and `EMIT x` yields `x`.
"""

from dataclasses import dataclass


@dataclass
class Markup:
    """What a part adds to a record: HTML in its own place, and HTML far from there."""

    here: str
    far: str = ""


class Part:
    """A piece of the template. Its `look` and the place of its `notice` hold for the whole site."""

    state = ""
    looks = ("gone",)
    notices = ("none", "inside", "beside", "far")

    def __init__(self, theme):
        self.theme = theme
        self.element = theme.element
        self.say = theme.say
        self.chance = theme.chance("part", self.state)
        self.look = self.chance.choice(self.looks)
        self.notice = self.chance.choice(self.notices)
        self.has_label = self.chance.random() < 0.6

    def __str__(self):
        return f"{self.state} ({self.look}, notice {self.notice})"

    def render(self, record, is_in_state):
        """Return the part's `Markup` for a record."""
        raise NotImplementedError

    def idioms(self):
        """Return the ways to read the part, by name."""
        raise NotImplementedError

    def label(self, phrase):
        return f"<b>{self.say(phrase)}</b> " if self.has_label else ""

    def box(self, meaning, content, phrase=None):
        """Return the content in its box, with the notice `phrase` where this site puts it."""
        places = dict.fromkeys(("inside", "beside", "far"), "")
        if phrase:
            places[self.notice] = self.element("span", f"{meaning}-note", self.say(phrase))
        box = self.element("div", meaning, content + places["inside"])
        return Markup(box + places["beside"], places["far"])

    def by_label(self, name, phrase):
        """Return the idiom that finds a value after its label, if the site has labels."""
        path = f'.//b[.="{self.say(phrase)}"]/following-sibling::*[1]//text()'
        return {"xpath by label": f"@{name} HERE.xpath('{path}').get()"} if self.has_label else {}


def text_idioms(name, css, other=None):
    """Return the ways to read one text. `other` is where a spider may look as well."""
    text = f'HERE.css("{css}::text")'
    idioms = {
        "get": f"@{name} {text}.get()",
        "default": f'@{name} {text}.get(default="").strip()',
        "or constant": f'@{name} {text}.get() or "n/a"',
        "guard on value": f"{name} = {text}.get()\nif not {name}:\n    SKIP\n@{name} {name}",
        "chained": f'@{name} HERE.css("{css}").xpath("normalize-space()").get()',
        "raises if absent": f"@{name} {text}.get().strip()",
        "loader": f'loader.add_css("{name}", "{css}::text")',
    }
    if other:
        second = f'HERE.css("{other}::text")'
        add_other = f'loader.add_css("{name}", "{other}::text")'
        idioms |= {
            "or fallback": f"@{name} {text}.get() or {second}.get()",
            "or fallback, rare first": f"@{name} {second}.get() or {text}.get()",
            "if fallback": (
                f"{name} = {text}.get()\nif {name} is None:\n"
                f"    {name} = {second}.get()\n@{name} {name}"
            ),
            "default fallback": f"@{name} {text}.get(default={second}.get())",
            "comma": f'@{name} HERE.css("{css}::text, {other}::text").get()',
            "two fields": f"@{name} {text}.get()\n@other_{name} {second}.get()",
            "loader, several": f"{idioms['loader']}\n{add_other}",
            "loader, rare first": f"{add_other}\n{idioms['loader']}",
        }
    return idioms


def marker_idioms(name, css, *, skip_if):
    """Return the ways to test for an element. `skip_if` is "not " to skip records without it."""
    found = f'HERE.css("{css}")'
    return {
        f"{name} by bool": f"@{name} bool({found})",
        f"{name} by bool of get": f"@{name} bool({found}.get())",
        f"{name} by is not None": f"@{name} {found}.get() is not None",
        f"{name} by len": f"@{name} len({found}) > 0",
        f"{name} by condition": f'@{name} "yes" if {found} else "no"',
        f"{name} as guard": f"if {skip_if}{found}:\n    SKIP",
    }


class Price(Part):
    state = "on sale"
    looks = (
        "label",
        "struck out",
        "struck out with class",
        "special price",
        "old price renamed",
        "deal takes class",
        "extra class",
        "on request",
    )

    def __init__(self, theme):
        super().__init__(theme)
        self.has_label |= self.look == "label"
        self.notice = self.notice if self.look == "on request" else "none"

    def render(self, record, is_in_state):
        element, label = self.element, self.label
        old, new = self.theme.price(record), self.theme.price(record, 0.8)
        usual, reduced = element("span", "price", old), element("span", "price", new)
        if not is_in_state:
            return self.box("offer", label("price") + usual)
        if self.look == "on request":
            return self.box("offer", "", "on_request")
        renamed, special = element("span", "old-price", old), element("span", "special-price", new)
        contents = {
            "label": label("sale") + reduced,
            "struck out": f"{label('price')}<del>{old}</del> {reduced}",
            "struck out with class": f"{label('price')}<del>{usual}</del> <ins>{reduced}</ins>",
            "special price": f"{label('was')}{renamed} {label('sale')}{special}",
            "old price renamed": f"{label('price')}{renamed} {special}",
            "deal takes class": f"{label('price')}{renamed} <b>{self.say('sale')}</b> {reduced}",
            "extra class": label("sale") + element("span", "price reduced", new),
        }
        return self.box("offer", contents[self.look])

    def idioms(self):
        text = 'HERE.css("span.{price}::text")'
        return (
            text_idioms("price", "span.{price}", ".{special-price}")
            | self.by_label("price", "price")
            | {
                "re_first": f'@price {text}.re_first(r"[0-9][0-9.,]*")',
                "last of all": f"@price ({text}.getall() or [None])[-1]",
                "exact class": """@price HERE.xpath('.//span[@class="{price}"]/text()').get()""",
                "child": '@price HERE.css(".{offer} > .{price}::text").get()',
                "drop": f'HERE.css("del, .{{old-price}}").drop()\n@price {text}.get()',
                "sale marker": (
                    f"@price {text}.get()\n"
                    '@on_sale bool(HERE.css("del, .{old-price}, .{reduced}"))'
                ),
            }
        )


class Stock(Part):
    state = "sold out"
    looks = ("class swapped", "class and words swapped", "button gone", "other button")

    def render(self, record, is_in_state):
        element, say = self.element, self.say
        if not is_in_state:
            status = element("span", "in-stock", say("in_stock")) if self.has_label else ""
            button = element("button", "cart-enabled", say("buy"), value=record)
            return self.box("actions", status + button)
        disabled = {"value": record, "disabled": ""}
        contents = {
            "class swapped": element("button", "cart-disabled", say("buy"), **disabled),
            "class and words swapped": element(
                "button", "cart-disabled", say("sold_out"), **disabled
            ),
            "button gone": "",
            "other button": element("button", "remind", say("remind"), value=record),
        }
        status = element("span", "no-stock", say("sold_out")) if self.has_label else ""
        return self.box("actions", status + contents[self.look], "sold_out")

    def idioms(self):
        idioms = marker_idioms("available", "button.{cart-enabled}", skip_if="not ")
        idioms["attrib"] = '@cart_id HERE.css("button.{cart-enabled}").attrib.get("value")'
        idioms["words"] = (
            f"""@available bool(HERE.xpath('.//button[contains(., "{self.say("buy")}")]'))"""
        )
        if self.notice != "none":
            idioms |= marker_idioms("sold_out", ".{actions-note}", skip_if="")
        if self.has_label:
            idioms |= text_idioms("stock", ".{in-stock}", ".{no-stock}")
        return idioms


class Promotion(Part):
    """A banner with the price of something else."""

    state = "promotion"
    looks = ("banner",)
    notices = ("none",)

    def render(self, record, is_in_state):
        price = self.element("span", "price", self.theme.price(f"promoted with {record}"))
        banner = self.element("div", "promo", f"<b>{self.say('promotion')}</b> {price}")
        return Markup(banner if is_in_state else "")

    def idioms(self):
        return {
            "drop": 'HERE.css(".{promo}").drop()',
            "drop each": 'for banner in HERE.css("div.{promo}"):\n    banner.drop()',
            "get": '@promoted HERE.css(".{promo} .{price}::text").get()',
        }


class Files(Part):
    state = "no attachments"
    looks = ("list gone", "list empty", "box gone")

    def render(self, record, is_in_state):
        if is_in_state and self.look == "box gone":
            return Markup("")
        if is_in_state:
            empty = self.element("ul", "files") if self.look == "list empty" else ""
            return self.box("downloads", self.label("files") + empty, "no_files")
        links = "".join(
            f'<li><a href="/files/{record}-{n}.pdf">{self.theme.title((record, n))}</a></li>'
            for n in range(self.theme.chance("files", record).randint(1, 3))
        )
        return self.box("downloads", self.label("files") + self.element("ul", "files", links))

    def idioms(self):
        links, addresses = 'HERE.css(".{files} a")', 'HERE.css("ul.{files} a::attr(href)")'
        return marker_idioms("has_files", ".{files} a", skip_if="not ") | {
            "getall": f"@files {addresses}.getall()",
            "first": f"@file {addresses}.get()",
            "names": '@files HERE.css(".{files} li a::text").getall()',
            "attrib": f'@files [link.attrib["href"] for link in {links}]',
            "nested": (
                '@files [{"name": entry.css("a::text").get(), "url": entry.css("a").attrib["href"]}'
                ' for entry in HERE.css(".{files} li")]'
            ),
            "count": f"@file_count len({links})",
            "follow": f"if url := {addresses}.get():\n    EMIT response.follow(url, self.file)",
            "loader": 'loader.add_css("files", ".{files} a::attr(href)")',
        }


class Body(Part):
    state = "paywalled"
    looks = ("teaser", "summary", "cut short", "body gone")
    notices = ("inside", "beside", "far")

    def render(self, record, is_in_state):
        paragraphs = [f"<p>{self.theme.sentence(record, n)}</p>" for n in range(3)]
        if not is_in_state:
            return self.box("content", self.element("div", "body", "".join(paragraphs)))
        contents = {
            "teaser": self.element("div", "teaser", paragraphs[0]),
            "summary": self.element("div", "teaser", f"<p>{self.theme.sentence(record)}</p>"),
            "cut short": self.element("div", "body", paragraphs[0]),
            "body gone": "",
        }
        return self.box("content", contents[self.look], "paywall")

    def idioms(self):
        joined = '@text " ".join(HERE.css(".{body} p::text").getall())'
        return text_idioms("text", ".{body} p", ".{teaser} p") | {
            "join": joined,
            "getall": '@paragraphs HERE.css("div.{body} > p::text").getall()',
            "markup": '@html HERE.css("div.{body}").get()',
            "guard on notice": f'if HERE.css(".{{content-note}}"):\n    SKIP\n{joined}',
            "guard on body": f'if not HERE.css(".{{body}}"):\n    SKIP\n{joined}',
            "free marker": '@is_free HERE.css(".{body}").get() is not None',
        }


class Date(Part):
    state = "cancelled"
    looks = ("date gone", "date struck out", "words for date", "new date")

    def __init__(self, theme):
        super().__init__(theme)
        if self.notice == "none" and self.look in ("date struck out", "new date"):
            self.notice = "inside"

    def render(self, record, is_in_state):
        element, date = self.element, self.theme.date(record)
        if not is_in_state:
            return self.box("schedule", self.label("when") + element("span", "date", date))
        struck = element("s", "old-date", date)
        contents = {
            "date gone": "",
            "date struck out": struck,
            "words for date": element("span", "called-off", self.say("cancelled")),
            "new date": f"{struck} {element('span', 'new-date', self.theme.date((record, 2)))}",
        }
        return self.box("schedule", self.label("when") + contents[self.look], "cancelled")

    def idioms(self):
        return (
            text_idioms("date", ".{date}", ".{new-date}")
            | self.by_label("date", "when")
            | marker_idioms("takes_place", "span.{date}", skip_if="not ")
            | {"re_first": '@day HERE.css(".{date}::text").re_first(r"[0-9]+")'}
        )


class Facts(Part):
    """Labelled facts, of which one is optional."""

    state = "optional fact missing"
    looks = ("definition list", "table", "list")
    notices = ("none",)

    def __init__(self, theme):
        super().__init__(theme)
        self.facts = theme.subject["facts"]
        self.meanings = dict(zip(self.facts, ("main-fact", "detail", "extra"), strict=True))
        self.optional = self.chance.choice(list(self.facts))
        self.has_classes = self.chance.random() < 0.5

    def render(self, record, is_in_state):
        outer, line, label, value = {
            "definition list": ("dl", "{}", "dt", "dd"),
            "table": ("table", "<tr>{}</tr>", "th", "td"),
            "list": ("ul", "<li>{}</li>", "b", "span"),
        }[self.look]
        lines = ""
        for name, values in self.facts.items():
            if not (is_in_state and name == self.optional):
                text = self.theme.chance(name, record).choice(values.split())
                cell = self.element(value, self.meanings[name] if self.has_classes else "", text)
                lines += line.format(f"<{label}>{name}</{label}> {cell}")
        return Markup(self.element(outer, "facts", lines))

    def idioms(self):
        def path(name):
            return f'.//*[text()="{name}"]/following-sibling::*[1]/text()'

        idioms = {
            "xpath by label": f"@fact HERE.xpath('{path(self.optional)}').get()",
            "each by label": "\n".join(
                f"@fact_{n} HERE.xpath('{path(name)}').get(default='')"
                for n, name in enumerate(self.facts)
            ),
            "xpath variable": (
                "@fact HERE.xpath('.//*[text()=$label]/following-sibling::*[1]/text()', "
                f"label='{self.optional}').get()"
            ),
            "loader by label": f"loader.add_xpath('fact', '{path(self.optional)}')",
        }
        if self.has_classes:
            idioms |= text_idioms("fact", f".{{{self.meanings[self.optional]}}}")
        return idioms


class Image(Part):
    state = "no photo"
    looks = ("gone", "placeholder")
    notices = ("none",)

    def render(self, record, is_in_state):
        badge = self.element("img", "badge", src=f"/badges/{record % 3}.png", alt="")
        if not is_in_state:
            title = self.theme.title(record)
            photo = self.element("img", "photo", src=f"/media/{record}.jpg", alt=title)
        elif self.look == "placeholder":
            photo = self.element("img", "placeholder", src="/media/none.jpg", alt="")
        else:
            photo = ""
        return self.box("media", photo + (badge if self.has_label else ""))

    def idioms(self):
        return {
            "get": '@image HERE.css("img.{photo}::attr(src)").get()',
            "attrib": '@image HERE.css("img.{photo}").attrib.get("src")',
            "attrib raises": '@image HERE.css("img.{photo}").attrib["src"]',
            "whole attrib": '@image HERE.css("img.{photo}").attrib',
            "loader": 'loader.add_css("image", ".{photo}::attr(src)")',
            "is not None": '@has_image HERE.css(".{photo}").get() is not None',
        }


#: In the order of the page, and of the spider's code.
PARTS = {
    "promotion": Promotion,
    "image": Image,
    "date": Date,
    "price": Price,
    "stock": Stock,
    "facts": Facts,
    "body": Body,
    "files": Files,
}
