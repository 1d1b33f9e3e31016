"""Training and checking on feeds that already exist, without a crawl."""
