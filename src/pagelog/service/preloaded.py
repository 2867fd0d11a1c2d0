"""Imported by the process that a worker's jobs are forked from, so that no job pays for starting up."""

import os
from importlib import import_module

from pagelog.service.startup import CORE, start

start(os.environ.get("DJANGO_SETTINGS_MODULE", CORE), migrate=False)
for module in ("service.jobs", "service.runs.running", "service.alerts.webhook", "elog", "learning.redesign"):
    import_module(f"pagelog.{module}")
