"""Find a page's lists, its feed, its product or its whole shop with no examples, and write a wrapper for each."""

from pagelog.learning.discovery.list_plan import DiscoveredList
from pagelog.learning.discovery.lists import discover, find_lists, find_records
from pagelog.learning.discovery.sites import site_wrapper

__all__ = ["DiscoveredList", "discover", "find_lists", "find_records", "site_wrapper"]
