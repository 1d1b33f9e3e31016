"""A sitemap lists /goods/7 where it listed /product/7, so the spider's rule matches none of its
addresses.

Right outcome: `broken`, with the cause `moved`, and a report that shows a new address.
"""

from scrapy.spiders import SitemapSpider

WORDS = "Amber Birch Cedar Delta Ember Fjord".split(), "Lamp Mug Chair".split()
PRODUCTS = [
    {
        "name": f"{WORDS[0][n % 6]} {WORDS[1][n // 6]}",
        "price": f"{8 + n * 37 % 83}.{10 + n * 13 % 90}",
    }
    for n in range(18)
]


def site(version, request):
    folder = "/product/" if version == "first" else "/goods/"
    if request.path == "/sitemap.xml":
        paths = ["/about", *(f"{folder}{n}" for n in range(18))]
        urls = "".join(f"<url><loc>http://{request.host}{path}</loc></url>" for path in paths)
        return (
            '<?xml version="1.0"?>'
            f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{urls}</urlset>'
        )
    if request.path.startswith(folder):
        p = PRODUCTS[int(request.path.removeprefix(folder))]
        return f'<main><h1>{p["name"]}</h1><p class="price">{p["price"]}</p></main>'
    return "<h1>About us</h1>" if request.path == "/about" else None


class Shop(SitemapSpider):
    name = "s"
    sitemap_urls = ["/sitemap.xml"]
    sitemap_rules = [(r"/product/\d+$", "product")]

    def product(self, response):
        yield {"name": response.css("h1::text").get(), "price": response.css("p.price::text").get()}


RUNS = ["first", "later"]


def check(runs):
    assert runs[0].exported(PRODUCTS)
    assert runs[1].verdict == "broken"
    assert runs[1].causes == ["moved"]
    assert "/goods/" in runs[1].report
