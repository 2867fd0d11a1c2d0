import logging
import re

_TOKEN_IN_PATH = re.compile(r"(/(?:feeds|unsubscribe|subscribe|enter|confirm-email|reset/key)/)[^\s'\"]+")


class RedactingFormatter(logging.Formatter):
    """Hides the tokens in paths, which Django and the server log when a request fails."""

    def format(self, record: logging.LogRecord) -> str:
        return _TOKEN_IN_PATH.sub(r"\1…", super().format(record))
