"""The operator's questions and decisions, each as one transaction on the store."""

from vidas.operate.desk.baselines import BaselineDesk
from vidas.operate.desk.incidents import IncidentDesk
from vidas.operate.desk.quarantine import QuarantineDesk
from vidas.operate.desk.repairs import RepairDesk
from vidas.operate.desk.spiders import SpiderDesk

__all__ = ["Desk"]


class Desk(SpiderDesk, IncidentDesk, RepairDesk, BaselineDesk, QuarantineDesk):
    """All of them in one place, for the commands and the console."""
