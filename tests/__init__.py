"""A regular package, since a dependency of Spidermon installs one named ``tests`` that would hide a bare folder."""
