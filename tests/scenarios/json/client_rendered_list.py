"""A job board's list goes client-rendered. Its rows, links and pager are only in `__NEXT_DATA__`
now, with salaries as numbers, and a few jobs are new. The pages of the jobs stay as they were.

Right outcome: the true items and `repaired`, in this run and in the next.
"""

import json

import scrapy

ROLES = "Baker Welder Nurse Driver Tailor Joiner".split()
LEVELS = "Junior Senior Lead Trainee Chief".split()
JOBS = [
    {
        "slug": f"{ROLES[n % 6].lower()}-{700 + n}",
        "title": f"{LEVELS[n // 6]} {ROLES[n % 6]}",
        "pay": 21000 + 1375 * (n * 7 % 30),
        "skills": [f"{ROLES[n % 6]} basics", f"Level {n // 6}", f"Shift {n % 4}"][: 2 + n % 2],
    }
    for n in range(30)
]


def listed(version):
    return JOBS[:27] if version == "first" else JOBS[3:]


def site(version, request):
    if request.path.startswith("/job/"):
        return f"<h1>Job</h1><p class='ref'>Reference {request.path[-3:]}</p>"
    page = int(request.query.get("page", 1))
    jobs, more = listed(version)[page * 9 - 9 : page * 9], page + 1 if page < 3 else None
    if version == "later":
        found = {"hits": jobs, "featured": JOBS[4:6], "page": page, "nextPage": more, "size": 9}
        data = json.dumps({"props": {"pageProps": found}})
        script = f'<script id="__NEXT_DATA__" type="application/json">{data}</script>'
        return f'<nav>Work Board</nav><div id="__next">Loading…</div>{script}'
    rows = "".join(
        f'<li class="job"><a href="/job/{job["slug"]}">{job["title"]}</a>'
        f"<b>£{job['pay']:,} a year</b>{''.join(f'<i>{s}</i>' for s in job['skills'])}</li>"
        for job in jobs
    )
    pager = f'<a class="next" href="/?page={more}">Next</a>' if more else ""
    return f"<nav>Work Board</nav><ul>{rows}</ul>{pager}"


class Board(scrapy.Spider):
    name = "s"
    start_urls = ["/"]

    def parse(self, response):
        for row in response.css("li.job"):
            job = {
                "title": row.xpath("normalize-space(a)").get(),
                "pay": row.css("b::text").get(),
                "skills": row.css("i::text").getall(),
            }
            link = row.css("a").attrib["href"]
            yield response.follow(link, self.job, cb_kwargs={"job": job})
        yield from response.follow_all(css="a.next")

    def job(self, response, job):
        yield job | {"ref": response.css("p.ref::text").re_first(r"\d+")}


RUNS = ["first", "later", "later"]


def check(runs):
    truth = [
        {
            "title": job["title"],
            "pay": f"£{job['pay']:,} a year",
            "skills": job["skills"],
            "ref": job["slug"][-3:],
        }
        for job in listed("later")
    ]
    for run in runs[1:]:
        assert run.exported(truth)
        assert (run.verdict, run.causes) == ("repaired", ["redesign"])
