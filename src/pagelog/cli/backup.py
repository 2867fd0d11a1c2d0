"""`pagelog backup`: save the service's database to a file, or restore it from one."""

from collections import Counter
from pathlib import Path

import click

from pagelog.cli.console import say
from pagelog.errors import UsageError


@click.command("backup")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--restore", is_flag=True, help="Fill the database from FILE, instead of saving it.")
@click.option("--replace", is_flag=True, help="Overwrite FILE or, with --restore, a database that holds data.")
def command(file: Path, restore: bool, replace: bool) -> None:
    """Save the watches, their history, the accounts and the secrets to FILE, while workers run.

    Only you can read the file. It restores into SQLite, PostgreSQL or MariaDB, whichever it came from.
    """
    file = file.expanduser()
    if str(file) == "-":
        raise UsageError("A backup needs the name of a file.")
    if restore and not file.is_file():
        raise UsageError(f"There is no file {file}.")
    if not restore and not replace and file.is_file() and file.stat().st_size:
        raise UsageError(f"{file} exists. Pass --replace to overwrite it, or --restore to fill the database from it.")
    from pagelog.service.startup import start, using_database

    start("pagelog.service.web.settings", migrate=False)
    from pagelog.service.backup.dump import save_backup
    from pagelog.service.backup.restore import restore_backup

    with using_database():
        if not restore:
            say(f"Saved {_in_words(save_backup(file))} to {file}", err=True)
            return
        restored = restore_backup(file, replace)
    say(f"Restored {_in_words(restored.counts)}, as of {restored.made_at}.", err=True)
    if restored.replaced:
        say(f"What the database held is in {restored.replaced}", err=True)


def _in_words(counts: Counter[str]) -> str:
    watches, records = counts["pagelog.Watch"], counts["pagelog.StoredRecord"]
    return f"{watches:,} watch{'es' * (watches != 1)} and {records:,} record{'s' * (records != 1)}"
