"""A regular package, as a bare folder would be hidden by the ``tests`` that Spidermon brings."""
