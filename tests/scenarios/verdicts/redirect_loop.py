"""A third of the product pages start to redirect to each other, and Scrapy drops them in silence.

Right outcome: `broken`, with the cause `moved`.
"""

import scrapy


def site(version, request):
    if request.path == "/":
        return [f"/p/{n}" for n in range(18)]
    n = int(request.path[3:])
    if version == "loop" and n % 3 == 0:
        return 302, {"Location": f"/{'q' if request.path[1] == 'p' else 'p'}/{n}"}, ""
    return {"id": n, "name": f"Lamp {n}"}


class Shop(scrapy.Spider):
    name = "s"
    start_urls = ["/"]

    def parse(self, response):
        yield from response.follow_all(response.json(), self.product)

    def product(self, response):
        yield response.json()


RUNS = ["sound", "loop"]


def check(runs):
    assert (len(runs[1].items), runs[1].verdict, runs[1].causes) == (12, "broken", ["moved"])
    assert "redirect loop" in runs[1].report
