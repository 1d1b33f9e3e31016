"""Finding the query that reads on new pages what another read on old ones.

`seeds` picks promising hits, `writer` writes selectors for them, and `candidates` runs those.
`features` measures what they find, `scoring` weighs it, and `engine` decides. Their weights and
thresholds are all in `weights`. `proof` then says whether a repair may touch the feed.
"""
