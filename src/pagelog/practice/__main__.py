"""`python -m pagelog.practice` serves the practice shop."""

import threading

import click

from pagelog.practice import Shop, wrapper_text


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=8642, show_default=True, help="0 picks a free port.")
@click.option("--redesigned", is_flag=True, help="Serve the same items with other markup.")
@click.option("--wrapper", is_flag=True, help="Print the shop's wrapper instead.")
def main(port: int, redesigned: bool, wrapper: bool) -> None:
    """Serve the practice shop on loopback, until Ctrl-C."""
    if wrapper:
        click.echo(wrapper_text(), nl=False)
        return
    shop = Shop(port)
    shop.redesigned = redesigned
    try:
        shop.start()
    except OSError as error:
        raise click.ClickException(f"Port {port} is not free ({error.strerror}). Choose one with --port.") from error
    click.echo(f"The practice shop is at {shop.url}")
    threading.Event().wait()


main(prog_name="python -m pagelog.practice")
