"""HTTP fetching, one policy to a file. Importing these names loads no network library; `Fetcher` is in `client`."""

from pagelog.fetch.errors import FetchError
from pagelog.fetch.http import Response, Validators
from pagelog.fetch.settings import Settings

__all__ = ["FetchError", "Response", "Settings", "Validators"]
