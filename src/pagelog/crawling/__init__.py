"""Runs a wrapper over its sources, and over the links that it gives."""

from pagelog.crawling.job import Crawl
from pagelog.crawling.library import CrawlError, acrawl, crawl

__all__ = ["Crawl", "CrawlError", "acrawl", "crawl"]
