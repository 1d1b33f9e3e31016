"""Old pages and new pages in, a query that reads the same thing out."""
