"""A site with one template, and the states of its records in each run."""

from tests.states.parts import PARTS

EMPTY, SHORT = "empty listing", "shorter pager"
#: The share of records or listings that are in a state.
_SHARES = (0, 0.1, 0.25, 0.25, 0.75, 1, 1)


class Site:
    """Its `layout` is "rows" (listings), "details" (listings and their pages) or "direct"."""

    def __init__(self, theme):
        self.theme = theme
        chance = theme.chance("site")
        self.runs = chance.choice([2, 2, 2, 3])
        self.layout = chance.choice(["rows", "rows", "details", "details", "direct"])
        self.turnover = chance.choice(["same", "same", "partly new", "all new"])
        offered = theme.subject["parts"].split()
        chosen = chance.sample(offered, chance.randint(1, 4))
        self.parts = [kind(theme) for name, kind in PARTS.items() if name in chosen]
        self.listings, self.depth, self.per_page = chance.choice(
            {
                "rows": [(1, 1, 12), (1, 3, 6), (2, 2, 4), (3, 1, 8), (4, 1, 5), (8, 2, 4)],
                "details": [(1, 1, 3), (1, 1, 6), (1, 1, 12), (1, 2, 3), (2, 1, 4), (4, 1, 4)],
                "direct": [(1, 1, 1), (1, 1, 2), (1, 1, 4), (1, 1, 8), (1, 1, 20)],
            }[self.layout]
        )
        self.is_search = chance.random() < 0.3
        self.list_tag, self.row_tag = chance.choice(
            [("ul", "li"), ("div", "div"), ("section", "article")]
        )
        self.has_empty_notice = chance.random() < 0.6
        self.keeps_empty_list = chance.random() < 0.5
        self.carousel = chance.choice(["never", "always", "when empty", "when empty"])
        self.carousel_row = chance.choice(["tile", "tile", "card"])
        self.last_page = chance.choice(["link gone", "link disabled"])
        self.has_related = chance.random() < 0.3
        #: Whether the records of a listing change state together, as in a sale of one category.
        self.is_by_listing = self.listings > 1 and chance.random() < 0.3
        self.shares = self._plan(chance)

    def _plan(self, chance):
        """Return each state's share in each run. One to three of the states move."""
        states = [part.state for part in self.parts]
        states += [EMPTY] * (self.layout != "direct") + [SHORT] * (self.depth > 1)
        shares = {state: [0] * self.runs for state in states}
        for state in chance.sample(states, min(len(states), chance.choice([1, 1, 2, 3]))):
            while not any(shares[state]):
                first = chance.choice(_SHARES) if chance.random() < 0.4 else 0
                shares[state] = [first, *chance.choices(_SHARES, k=self.runs - 1)]
        return shares

    def describe(self):
        """Return lines that tell the site's shape and its states."""
        names = {part.state: str(part) for part in self.parts} | {
            EMPTY: f"{EMPTY} (notice {self.has_empty_notice}, carousel {self.carousel})",
            SHORT: f"{SHORT} ({self.last_page})",
        }
        shape = (
            f"{self.theme.name}, {self.theme.naming} classes, {self.layout}, {self.listings} x "
            f"{self.depth} pages of {self.per_page}, {self.turnover} records"
        )
        return [shape] + [
            f"{names[state]}: {' -> '.join(f'{share:.0%}' for share in shares)}"
            for state, shares in self.shares.items()
            if any(shares)
        ]

    def start_paths(self, run):
        if self.layout == "direct":
            return [self._record_path(record) for record in self._records(run, 0)]
        return [self._listing_path(listing, 1) for listing in range(self.listings)]

    def pages(self, run):
        """Return the HTML of a run's pages, by path."""
        pages = {}
        for listing in range(self.listings):
            records = self._records(run, listing)
            sheets = [records[n : n + self.per_page] for n in range(0, len(records), self.per_page)]
            for number, sheet in enumerate(sheets or [[]], 1):
                main = self._listing(run, listing, sheet) + self._pager(
                    listing, number, len(sheets)
                )
                pages[self._listing_path(listing, number)] = self._page(main)
            for record in records if self.layout != "rows" else []:
                pages[self._record_path(record)] = self._detail(run, listing, record)
        return pages

    def _is_in(self, state, run, subject):
        share = self.shares[state][run] if state in self.shares else 0
        return self.theme.chance(state, run, subject).random() < share

    def _records(self, run, listing):
        if self._is_in(EMPTY, run, listing):
            return []
        size = self.depth * self.per_page
        step = {"same": 0, "partly new": max(1, size // 3), "all new": size}[self.turnover]
        first = 1000 * (listing + 1) + step * run
        if self._is_in(SHORT, run, listing):
            size = self.theme.chance("size", run, listing).randint(1, size - self.per_page)
        return list(range(first, first + size))

    def _record_path(self, record):
        return f"/{self.theme.subject['record']}/{record}"

    def _listing_path(self, listing, number):
        if self.is_search:
            return f"/search?q=term{listing}" + (f"&page={number}" if number > 1 else "")
        return f"/section/{listing}" + (f"/page/{number}" if number > 1 else "")

    def _parts(self, run, listing, record):
        """Return the HTML of a record's parts, and that of its far notices."""
        subject = listing if self.is_by_listing else record
        marks = [part.render(record, self._is_in(part.state, run, subject)) for part in self.parts]
        return "\n".join(mark.here for mark in marks), "".join(mark.far for mark in marks)

    def _detail(self, run, listing, record):
        here, far = self._parts(run, listing, record)
        element = self.theme.element
        main = element("h1", "title", self.theme.title(record)) + element("div", "summary", here)
        return self._page(main + (self._carousel(record) if self.has_related else ""), far)

    def _link(self, record):
        return self.theme.element(
            "a", "name", self.theme.title(record), href=self._record_path(record)
        )

    def _listing(self, run, listing, records):
        element, rows = self.theme.element, ""
        for record in records:
            here, far = self._parts(run, listing, record) if self.layout == "rows" else ("", "")
            rows += element(self.row_tag, "card", f"{far}<h3>{self._link(record)}</h3>{here}")
        html = f"<h1>{self.theme.title(('listing', listing))}</h1>"
        if records or self.keeps_empty_list:
            html += element(self.list_tag, "results", rows)
        if not records and self.has_empty_notice:
            html += element("p", "message", self.theme.say("empty"))
        if self.carousel == "always" or (self.carousel == "when empty" and not records):
            html += self._carousel(listing)
        return html

    def _carousel(self, about):
        """Return rows that look like a listing's, of records from elsewhere."""
        element, rows = self.theme.element, ""
        for record in self.theme.chance("carousel", about).sample(range(100, 140), 4):
            parts = self.parts if self.layout == "rows" else []
            here = "".join(part.render(record, False).here for part in parts)
            rows += element(self.row_tag, self.carousel_row, f"<h3>{self._link(record)}</h3>{here}")
        return f"<h2>{self.theme.say('popular')}</h2>{element(self.list_tag, 'carousel', rows)}"

    def _pager(self, listing, number, last):
        if self.depth == 1:
            return ""
        element, say = self.theme.element, self.theme.say
        paths = {
            n: self._listing_path(listing, n).replace("&", "&amp;") for n in range(1, last + 1)
        }
        links = []
        if number > 1:
            links.append(element("a", "prev", say("previous"), href=paths[number - 1], rel="prev"))
        for n, path in paths.items():
            is_current = n == number
            links.append(
                element("span", "current", n) if is_current else element("a", "page", n, href=path)
            )
        if number < last:
            links.append(element("a", "next", say("next"), href=paths[number + 1], rel="next"))
        elif self.last_page == "link disabled":
            links.append(element("span", "disabled", say("next")))
        return element("nav", "pager", " ".join(links))

    def _page(self, main, notices=""):
        element = self.theme.element
        entries = enumerate(self.theme.language["menu"].split("|"))
        menu = "".join(f'<li><a href="/info/{n}">{entry}</a></li>' for n, entry in entries)
        languages = "".join(
            f'<li><a href="/{name.lower()[:2]}/">{name}</a></li>' for name in ("English", "Deutsch")
        )
        terms = element("ul", "legal", '<li><a href="/legal/terms.pdf">PDF</a></li>')
        return (
            f'<!doctype html><html lang="{self.theme.subject["language"]}"><head>'
            f"<title>{self.theme.name}</title></head><body>\n"
            f"<header>{element('ul', 'menu', menu)}{notices}</header>\n<main>{main}</main>\n"
            f"<aside>{element('ul', 'languages', languages)}</aside>\n"
            f"<footer>{terms}<p>{self.theme.sentence('footer')}</p></footer></body></html>"
        )
