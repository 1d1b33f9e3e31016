"""JSON documents, from a reply or from a page's scripts: their paths, tables and text."""
