"""A run that several processes share: whether this is one, and waiting for the others at its end."""

from __future__ import annotations

from time import monotonic

from scrapy import Spider
from scrapy.settings import BaseSettings
from scrapy.utils.asyncio import run_in_thread, sleep
from scrapy.utils.misc import load_object

from vidas.crawl import pulse
from vidas.crawl.options import boolean, read_setting
from vidas.store import runs
from vidas.store.crew import Crew
from vidas.watch.part import Part
from vidas.watch.run import Verdict

_TICK = 0.5


def is_shared(spider: Spider, settings: BaseSettings) -> bool:
    classes = (*type(spider).__mro__, *load_object(settings["SCHEDULER"]).__mro__)
    uses_redis = any(kind.__module__.startswith("scrapy_redis.") for kind in classes)
    return read_setting(settings, "VIDAS_SHARED_RUN", boolean, uses_redis, "True or False")


async def meet(crew: Crew, part: Part) -> list[Part] | Verdict | None:
    """Hand in `part` and wait for the run's end, long enough to outlast a worker that has just been killed.

    Gives all the parts if this worker is to conclude the run, its verdict if another has, and None if it goes on.
    """
    await run_in_thread(crew.hand_in, part)
    start = monotonic()
    while (waited := monotonic() - start) < runs.SILENCE.total_seconds() + 5 * pulse.SHARED:
        # After an outage of the store all are silent, and the living need a moment to show themselves.
        if parts := await run_in_thread(crew.collect, without_silent=waited > 3 * pulse.SHARED):
            return parts
        if verdict := await run_in_thread(crew.verdict):
            return verdict
        await sleep(_TICK)
    return None
