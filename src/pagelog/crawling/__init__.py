"""Runs a wrapper over URLs, files and archives, following the links that it asks for."""

from pagelog.crawling.api import CrawlError, acrawl, crawl, read_page
from pagelog.crawling.crawler import Crawl

__all__ = ["Crawl", "CrawlError", "acrawl", "crawl", "read_page"]
