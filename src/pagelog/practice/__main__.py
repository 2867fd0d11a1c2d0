"""`python -m pagelog.practice` serves the practice shop."""

import threading
from decimal import Decimal

import click

from pagelog.errors import UsageError
from pagelog.practice import Shop, wrapper_text


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=8642, show_default=True, help="0 picks a free port.")
@click.option("--redesigned", is_flag=True, help="Serve the same items with other markup.")
@click.option(
    "--sale",
    type=(str, click.FloatRange(0, 10**9)),
    multiple=True,
    metavar="SKU PRICE",
    help="Reduce an item. Repeatable.",
)
@click.option("--wrapper", is_flag=True, help="Print the shop's wrapper instead.")
def main(port: int, redesigned: bool, sale: tuple[tuple[str, float], ...], wrapper: bool) -> None:
    """Serve the practice shop on loopback, until Ctrl-C."""
    if wrapper:
        click.echo(wrapper_text(), nl=False)
        return
    shop = Shop(port)
    shop.redesigned = redesigned
    try:
        for sku, price in sale:
            shop.start_sale(sku, Decimal(f"{price:.2f}"))
        shop.start()
    except UsageError as error:
        raise click.UsageError(error.message) from error
    except OSError as error:
        raise click.ClickException(f"Port {port} is not free ({error.strerror}). Choose one with --port.") from error
    click.echo(f"The practice shop is at {shop.url}")
    threading.Event().wait()


main(prog_name="python -m pagelog.practice")
