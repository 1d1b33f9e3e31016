"""A lost-property list of about 300 entries says one day, on its usual page and with status 200,
that it has none.

Right outcome: `broken`, with one incident. Nothing shuts the spider out, so the cause is not
`blocked`.
"""

import scrapy

THINGS = "umbrella scarf wallet helmet flask glove tablet violin".split()
FIND = '<div class="find"><strong>A {}</strong><small>Tag {}</small></div>'


def site(count, request):
    found = "".join(FIND.format(THINGS[n % 8], n) for n in range(count))
    nothing = '<div class="empty-state">Nothing was handed in.</div>'
    return (
        '<nav><a href="/">Lost property</a></nav>'
        f'<h1>Handed in</h1><div id="finds">{found or nothing}</div>'
    )


class Finds(scrapy.Spider):
    name = "s"
    start_urls = ["/"]

    def parse(self, response):
        for find in response.css("div.find"):
            yield {"what": find.css("strong::text").get(), "tag": find.css("small::text").get()}


RUNS = [310, 0]


def check(runs):
    assert [len(run.items) for run in runs] == RUNS
    assert runs[1].verdict == "broken"
    assert len(runs[1].causes) == 1
    assert runs[1].causes != ["blocked"]
