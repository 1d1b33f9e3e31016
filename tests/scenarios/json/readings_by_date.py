"""A weather API keys its readings by date and its stations by name. Each day has other dates, one
station makes way for another, and the gusts are only there on a windy day.

Right outcome: the feed of plain Scrapy, and no alarm.
"""

import scrapy


def site(version, request):
    week = int(version)
    names = ["harbour", "airport", "summit" if week < 2 else "valley"]

    def reading(s, d):
        gust = {"gust": 40 + d * 3 + s} if week == 0 else {}
        return {"temp": 4.5 + (d * 7 + s * 3 + week) % 13, "wind": 5 + (d * 5 + s) % 20, **gust}

    days = range(7 * week, 7 * week + 7)
    return {
        name: {f"2027-03-{1 + d:02}": reading(s, d % 7) for d in days}
        for s, name in enumerate(names)
    }


class Weather(scrapy.Spider):
    name = "s"
    start_urls = ["/forecast"]

    def parse(self, response):
        for station, days in response.json().items():
            for day, reading in days.items():
                wind = max(reading["wind"], reading.get("gust", 0) // 3)
                yield {"station": station, "day": day, "temp": reading["temp"], "wind": wind}


RUNS = ["0", "1", {"version": "2", "plain": True}, "2"]


def check(runs):
    assert runs[3].exported(runs[2].items)
    assert runs[1].quiet
    assert runs[3].quiet
