import subprocess
import sys

import pytest

from tests.support import shop
from tests.verify.goods import goods
from vidas.verify import model as models
from vidas.verify.field_classifier import FieldClassifier, peer_groups
from vidas.verify.items import flatten
from vidas.verify.profile import Profiler, merge


@pytest.mark.parametrize(
    "fields", [["price", "title"], ["title", "price"], ["title", "maker", "price", "stock"]]
)
def test_the_classifier_names_the_field_that_a_new_value_belongs_to(fields):
    classifier = FieldClassifier({name: [item[name] for item in goods(40)] for name in fields})
    (item,) = goods(1, seed=2)
    for found_in in fields:
        assert classifier.guess(found_in, [item[name] for name in fields]) == fields


def test_a_field_that_stands_alone_looks_like_no_other():
    assert FieldClassifier({"price": ["$4.99"]}).guess("price", ["Ada Quill"]) == ["price"]


@pytest.mark.parametrize(("fields", "sizes"), [(0, []), (24, [24]), (25, [12, 13])])
def test_many_fields_are_told_apart_in_even_groups(fields, sizes):
    assert [len(group) for group in peer_groups([f"f{n}" for n in range(fields)])] == sizes


CRAWL = """
import sys
import scrapy
from scrapy.crawler import AsyncCrawlerProcess

class Shop(scrapy.Spider):
    name, start_urls = "shop", [sys.argv[1]]

    def parse(self, response):
        for row in response.css("li"):
            yield {"name": row.css("b::text").get(), "price": row.css("i::text").get()}

process = AsyncCrawlerProcess({
    "ADDONS": {"vidas.Addon": 500},
    "VIDAS_DIR": sys.argv[2],
    "TELNETCONSOLE_ENABLED": False,
    "REMOTE_CONTROL_ENABLED": False,
    "HTTPPROXY_ENABLED": False,
})
crawler = process.create_crawler(Shop)
process.crawl(crawler)
process.start()
print(crawler.stats.get_value("vidas/verdict"), "sklearn" in sys.modules)
"""


@pytest.mark.slow
def test_only_a_crawl_that_fits_a_model_loads_scikit_learn(web, tmp_path):
    rows = "".join("<li><b>{name}</b><i>{price}</i></li>".format(**one) for one in shop.products())
    web.pages["/"] = shop.framed(f"<ul>{rows}</ul>")
    (tmp_path / "crawl.py").write_text(CRAWL)
    command = [sys.executable, "crawl.py", web.url, tmp_path / "state"]

    said = [subprocess.check_output(command, text=True).strip() for _ in range(4)]

    # Each of the first three runs adds to what the model is fitted on. Later ones do not.
    assert said == ["learning True", "healthy True", "healthy True", "healthy False"]


def test_classifiers_are_fitted_again_only_while_the_first_runs_are_taken_in():
    profile, trained = None, [None]
    for run in range(5):
        profiler = Profiler()
        for item in goods(300)[run * 60 :][:60]:
            profiler.add(flatten(item))
        profile = merge(profile, profiler.profile()) if profile else profiler.profile()
        trained.append(models.train(profile, earlier=trained[-1]))

    assert len({id(model.fit) for model in trained[1:]}) == 3
    assert trained[-1].fields == models.train(profile).fields
