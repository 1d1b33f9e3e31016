"""Finding the query that reads on new pages what another read on old ones.

`edits` changes the old query a little. `seeds` picks promising hits, and `writer` writes new
selectors for them. `candidates` runs both kinds, `features` measures what they find, `scoring`
weighs it, and `engine` decides. `proof` then says whether a repair may touch the feed.
"""
