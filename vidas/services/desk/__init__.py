"""The operator's questions and decisions, each as one transaction on the store."""

from vidas.services.desk.baselines import BaselineDesk
from vidas.services.desk.incidents import IncidentDesk
from vidas.services.desk.quarantine import QuarantineDesk
from vidas.services.desk.repairs import RepairDesk
from vidas.services.desk.spiders import SpiderDesk

__all__ = ["Desk"]


class Desk(SpiderDesk, IncidentDesk, RepairDesk, BaselineDesk, QuarantineDesk):
    """All of them in one place, for the commands and the console."""
