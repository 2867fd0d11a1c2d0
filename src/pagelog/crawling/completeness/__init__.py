"""The one judgement of whether a crawl saw its whole list, for `extract` and for watches.

A record's absence is believed only on evidence: the pages' structure and counts, and what the site showed before.
"""

from pagelog.crawling.completeness.doubts import ASSUME_COMPLETE, Doubt
from pagelog.crawling.completeness.judge import CrawlJudge, RunJudge
from pagelog.crawling.completeness.page_chain import TOTAL
from pagelog.crawling.completeness.precedent import Precedent

__all__ = ["ASSUME_COMPLETE", "TOTAL", "CrawlJudge", "Doubt", "Precedent", "RunJudge"]
