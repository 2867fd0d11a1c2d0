import logging
import re

_TOKEN_IN_PATH = re.compile(r"(/(?:feeds|unsubscribe|subscribe|enter|confirm-email|reset/key)/)[^\s'\"]+")


class Discreet(logging.Formatter):
    """Django and the server name the path of a request that failed, and some paths are secrets."""

    def format(self, record: logging.LogRecord) -> str:
        return _TOKEN_IN_PATH.sub(r"\1…", super().format(record))
