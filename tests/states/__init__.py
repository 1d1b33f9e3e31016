"""Seeded sites whose template never changes while their records change state, and their spiders.

On such a site vidas has nothing to repair, so the feed and the requests must be plain Scrapy's.
"""
