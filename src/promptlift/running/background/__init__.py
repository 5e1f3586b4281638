"""Jobs that run in the background, one at a time, and that can be stopped and resumed."""

from promptlift.running.background.in_flight import InFlight
from promptlift.running.background.progress import Progress
from promptlift.running.background.queue import PATIENCE_SECONDS, JobQueue, can_resume, is_live

__all__ = ["PATIENCE_SECONDS", "InFlight", "JobQueue", "Progress", "can_resume", "is_live"]
