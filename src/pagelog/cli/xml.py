import click

from pagelog.cli.fetch_options import fetch_options
from pagelog.cli.sources import read_page, url_option
from pagelog.fetch import Settings
from pagelog.page.xml import to_xml


@click.command("xml")
@click.argument("source")
@click.option("--textflow", is_flag=True, help="Upper-case names, and a TEXTFLOW element around each run of text.")
@url_option
@fetch_options
def command(source: str, textflow: bool, base: str | None, settings: Settings) -> None:
    """Give the page SOURCE as well-formed XML, with absolute URLs."""
    click.echo(to_xml(read_page(source, settings, base), textflow).encode(), nl=False)
