"""The Scrapy layer: the add-on and its components."""
