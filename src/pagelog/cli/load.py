"""`pagelog load`: an XML document into the tables that its DTD describes."""

from pathlib import Path
from typing import BinaryIO

import click

from pagelog.cli.output import report
from pagelog.export.tables import Load
from pagelog.wondel.dtd import load_dtd
from pagelog.wondel.validation import read_valid


@click.command("load")
@click.argument("document", type=click.File("rb"))
@click.option(
    "--dtd", "dtd_file", required=True, type=click.Path(path_type=Path), help="The DTD, with each element's ROLE."
)
@click.option("--db", required=True, metavar="URL", help="sqlite:///FILE, postgresql://... or mysql://...")
@click.option("--table", metavar="NAME", help="Start each table's name with NAME_.")
@click.option("--remove-gone", is_flag=True, help="Remove the top-level rows that the document does not have.")
def command(document: BinaryIO, dtd_file: Path, db: str, table: str | None, remove_gone: bool) -> None:
    """Check an XML document against its DTD, and load it into tables.

    Each entity and relation gets a table. Only new and changed rows are written. An invalid document writes nothing.
    """
    dtd, name = load_dtd(dtd_file), getattr(document, "name", "<stdin>")
    with Load(db, table=table, dtd=dtd, source="") as load:
        for element in read_valid(document, name, dtd):
            load.add_element(element, f"{name}, line {element.sourceline}")
        written = load.commit(complete=True, remove_gone=remove_gone)
    click.echo(written, err=True)
    report(written.problems, results=written.added + written.changed + written.unchanged)
