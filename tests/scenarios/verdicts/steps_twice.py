"""A recipe site adds a second copy of the method for phones, so every step is scraped twice.

Right outcome: one incident, naming `steps` alone. Either each step comes once and the run is
`repaired`, or the steps stay as scraped and it is `broken`. A day later it is still that incident:
the damage is not learned.
"""

import random

import scrapy

VERBS = "Chop Simmer Whisk Roast Drain Fold Season Grate Toast Chill".split()
FOODS = "leeks barley quinces lentils walnuts fennel plums chard noodles turnips".split()


def recipe(n, copies=1):
    pick = random.Random(n)
    verbs = pick.sample(VERBS, pick.randint(3, 7))
    steps = [
        f"{verb} the {pick.choice(FOODS)} for {pick.randint(2, 40)} minutes." for verb in verbs
    ]
    return {"title": f"{FOODS[n % 10].title()} with {FOODS[n // 10]}", "steps": steps * copies}


def site(version, request):
    if request.path == "/":
        links = "".join(
            f'<a class="recipe" href="/r/{n}">{recipe(n)["title"]}</a>' for n in range(30)
        )
        return f"<h1>Recipes</h1>{links}"
    title, steps = recipe(int(request.path[3:])).values()
    method = (
        '<h2>Method</h2><ol class="method">'
        + "".join(f"<li>{step}</li>" for step in steps)
        + "</ol>"
    )
    phone = f'<section class="phone-only">{method}</section>' if version == "twice" else ""
    wide = f'<section class="wide">{method}</section>'
    return f'<nav><a href="/">Home</a></nav><main><h1>{title}</h1>{wide}{phone}</main>'


class Recipes(scrapy.Spider):
    name = "s"
    start_urls = ["/"]

    def parse(self, response):
        yield from response.follow_all(css="a.recipe", callback=self.parse_recipe)

    def parse_recipe(self, response):
        yield {
            "title": response.css("h1::text").get(),
            "steps": response.css("ol.method li::text").getall(),
        }


RUNS = ["once", "twice", "twice"]


def check(runs):
    assert runs[0].exported(map(recipe, range(30)))
    for run in runs[1:]:
        assert run.exported(recipe(n, 1 if run.verdict == "repaired" else 2) for n in range(30))
        assert run.verdict in ("repaired", "broken")
        assert run.fields == {"steps"}
    assert len({alarm["incident"] for run in runs for alarm in run.alarms}) == 1
