"""`pagelog serve`: the web app, its scheduler and its migrations."""

import sys

import click

from pagelog.service.web.server import LOOPBACK, Server


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 picks a free one.")
@click.option("--host", default=LOOPBACK, show_default=True, help="The address to listen on.")
@click.option("--trust-proxy", metavar="ADDRESS", help="Believe this proxy's X-Forwarded-For when throttling.")
@click.option("--no-worker", is_flag=True, help="Leave the watches to `pagelog worker`.")
def command(port: int, host: str, trust_proxy: str | None, no_worker: bool) -> None:
    """Start the web app and its scheduler."""
    server = Server(host, port, trust_proxy)
    from pagelog.service.web.accounts.claiming import claim_code

    print(server.url, claim_code(), file=sys.stderr)
    server.run(scheduler=not no_worker)
