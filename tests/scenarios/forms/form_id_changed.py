"""A form gets another id, so the spider's `from_response` raises. The cause is the form."""

import scrapy


def site(version, request):
    if request.path == "/jobs":
        return "".join(f"<li>Welder, grade {grade}</li>" for grade in range(12))
    return f"""<form id="{"search" if version == "first" else "finder"}" action="/jobs">
        <label>Trade <input name="trade"></label><button>Find</button></form>"""


class Jobs(scrapy.Spider):
    name = "s"
    start_urls = ["/"]

    def parse(self, response):
        yield scrapy.FormRequest.from_response(
            response, formcss="#search", formdata={"trade": "welder"}, callback=self.jobs
        )

    def jobs(self, response):
        yield from ({"title": title} for title in response.css("li::text").getall())


RUNS = ["first", "later"]


def check(runs):
    assert (runs[1].verdict, runs[1].causes) == ("broken", ["form-change"])
    assert "'finder'" in runs[1].report
