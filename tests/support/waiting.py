"""Waiting for what another process does."""

import time


def wait_for(condition, seconds=150):
    """What `condition` gives, once that is true."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.1)
    return result
