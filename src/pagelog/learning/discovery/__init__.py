"""Find a page's lists with no examples, and write a wrapper for each."""

from pagelog.learning.discovery.finding import discover, find_lists
from pagelog.learning.discovery.listing import Listing

__all__ = ["Listing", "discover", "find_lists"]
