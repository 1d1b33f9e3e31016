"""A store with runs and incidents of any age put straight into it, as crawls would leave them."""

from datetime import timedelta

from scrapy.settings import Settings

from vidas.monitor.alarms import Finding
from vidas.monitor.incidents import Cause, Group, OpenIncident
from vidas.reporting.notifications import notify
from vidas.store import incidents, spiders
from vidas.store.database import Database, insert, system_time
from vidas.store.schema import Moment, metadata, runs
from vidas.verify.alarm import Alarm, Example, Symptom


class Store:
    def __init__(self, project):
        self.vidas, self.ask = project.vidas, project.ask
        self.database = Database(project.store or project.state / "vidas.sqlite3")
        self.database.prepare()

    def run(self, spider="shop", verdict="healthy", *, hours_ago=0, ended=True, project="bot"):
        time = system_time() - timedelta(hours=hours_ago)
        values = {"started_at": time, "seen_at": time, "items": 7}
        values |= {"ended_at": time, "verdict": verdict, "reason": "finished"} if ended else {}
        with self.database.writing() as connection:
            owner = spiders.enrol(connection, project, spider)
            insert(
                connection,
                runs,
                spider_id=owner,
                **{"verdict": "unfinished", "reason": ""} | values,
            )

    def open(
        self,
        spider="shop",
        cause="bad-values",
        *,
        field="price",
        value="n/a",
        project="bot",
        mended=False,
        continues=None,
    ):
        """A broken run, and its incident: a new one, or the one that it `continues`."""
        self.run(spider, "broken", project=project)
        after = (Example(value, "http://shop.example/1"),)
        alarm = Alarm(
            field=field,
            symptom=Symptom.UNLIKE,
            reason="is odd",
            share=1,
            before=("$5",),
            after=after,
        )
        finding = Finding(
            alarm=alarm, subject=f"field item: {field}", fields=(field,), is_mended=mended
        )
        earlier = continues and OpenIncident(continues, Cause(cause), frozenset())
        group = Group(Cause(cause), (finding,), earlier)
        with self.database.writing() as connection:
            site = spiders.enrol_site(
                connection, spiders.enrol(connection, project, spider), "shop.example"
            )
            return incidents.save(connection, site, group)

    def recover(self, incident):
        with self.database.writing() as connection:
            incidents.close(connection, incidents.site_of(connection, incident), [incident])

    def wait(self, **duration):
        """Let time pass, by moving every stored time back."""
        with self.database.writing() as connection:
            for table in metadata.sorted_tables:
                times = [column.name for column in table.columns if isinstance(column.type, Moment)]
                for row in connection.execute(table.select()).mappings().all() if times else ():
                    earlier = {
                        name: row[name] and row[name] - timedelta(**duration) for name in times
                    }
                    connection.execute(table.update().filter_by(id=row["id"]).values(earlier))

    def notify(self, *addresses, spider=None, timeout=120):
        settings = Settings({"VIDAS_NOTIFY": list(addresses), "VIDAS_NOTIFY_TIMEOUT": timeout})
        notify(self.database, settings, spider and ("bot", spider))

    def states(self, *words):
        return [(status["spider"], status["state"]) for status in self.ask("status", *words)]

    def ids(self, *words):
        return [incident["id"] for incident in self.ask("incidents", *words)]
