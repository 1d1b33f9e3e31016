"""The web console: pages, a JSON API and metrics, all on top of `vidas.services`."""
