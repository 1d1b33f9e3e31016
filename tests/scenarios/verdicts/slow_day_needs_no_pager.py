"""A job board lists each day's new jobs, ten to a page. One day there are eight. Later, on a busy
day, its pager is gone.

Right outcome: the slow day is quiet. The lost pager is `broken`, with the cause `pagination`.
"""

import scrapy

COUNTS = [34, 62, 45, 8, 41]
JOBS = ["Cook", "Driver", "Nurse", "Welder", "Analyst", "Teacher", "Porter"]


def site(day, request):
    page = int(request.query.get("page", 1))
    numbers = range(COUNTS[day])[page * 10 - 10 : page * 10]
    rows = "".join(f'<li><a href="/job/{day * 100 + n}">{JOBS[n % 7]}</a></li>' for n in numbers)
    has_pager = page * 10 < COUNTS[day] and day < 4
    pager = f'<a class="next" href="/?page={page + 1}">Next</a>' if has_pager else ""
    return f"<h1>New today</h1><ul>{rows}</ul>{pager}"


class Jobs(scrapy.Spider):
    name = "s"
    start_urls = ["/"]

    def parse(self, response):
        for row in response.css("li"):
            yield {"title": row.css("a::text").get(), "url": row.css("a::attr(href)").get()}
        yield from response.follow_all(css="a.next")


RUNS = list(range(5))


def check(runs):
    assert all(run.quiet for run in runs[:4])
    assert (runs[4].verdict, runs[4].causes) == ("broken", ["pagination"])
