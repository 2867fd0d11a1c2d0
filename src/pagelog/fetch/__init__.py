"""HTTP, with one policy a file. These names load no network code; `client` and `blocking` do the fetching."""

from pagelog.fetch.errors import FetchError
from pagelog.fetch.messages import Response, Validators
from pagelog.fetch.settings import Settings

__all__ = ["FetchError", "Response", "Settings", "Validators"]
