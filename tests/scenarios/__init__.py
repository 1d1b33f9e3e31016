"""Small sites that change between real crawls, each with its right outcome.

A scenario is one Python file, whose docstring tells the situation and the right outcome. It holds:

* A `scrapy.Spider` named `s`. The setting `SITE` is the server's address, and each of
  `start_urls` and `sitemap_urls` that begins with `/` is put under it.
* `site(version, request)`, which answers a `Request` with text (HTML, or XML if it begins
  `<?xml`), a dict or list (JSON), None (404) or `(status, headers, body)`.
* `RUNS`, the crawls, which share one store. Each is a version, or a dict of `version` and any of
      plain     True to crawl without vidas
      settings  given as with -s; those that are not strings, as JSON
      args      given as with -a
      files     {name: text}, written into the project first, beside the scenario's `case.py`
      edit      (old, new), replaced once in `case.py` first
      commands  arguments of `vidas` commands to run afterwards, each a list
* `check(runs)`, which asserts on the `Run`s.
"""
