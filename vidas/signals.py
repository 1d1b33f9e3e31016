"""The signals that vidas sends through a crawler's signal manager."""

#: Sent once as a crawl closes, with the arguments ``spider`` and ``verdict``, which is a string
#: such as ``"healthy"``. The crawl waits for handlers that are coroutines.
verdict_reached = object()
