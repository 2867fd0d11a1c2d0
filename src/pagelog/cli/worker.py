"""`pagelog worker`: run the watches that are due, and deliver their alerts."""

import signal
import threading

import click

from pagelog.cli.console import say


@click.command("worker")
@click.option("--slots", type=click.IntRange(1, 256), default=4, show_default=True, help="Watches to run at a time.")
@click.option("--once", is_flag=True, help="Do what is due now, and end. For cron.")
def command(slots: int, once: bool) -> None:
    """Run the watches that are due, and deliver their alerts, until stopped.

    It may be stopped or killed at any time: a run that it cuts off is done again. Several workers can share a database.
    With PAGELOG_BROKER_URL, they share out the jobs through Celery.
    """
    from pagelog.service.startup import start

    start("pagelog.service.web.settings", migrate=once)  # the web app's digests are among a worker's jobs
    from pagelog.service import jobs, worker

    worker.log_to_stderr()
    if once:
        jobs.tick()
        return
    broker, stop = worker.migrate_and_join(slots), threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        # From a thread, because the signal may come while this one holds the event's lock.
        signal.signal(number, lambda *_: threading.Thread(target=stop.set).start())
    say(f"The worker is running{', on Celery' if broker else ''}. Stop it with Ctrl-C.", err=True)
    worker.work(stop, slots, broker)
