"""Notice that a wrapper no longer fits its site, and repair it where the pages leave no doubt."""

from pagelog.learning.repair.layouts import with_both_layouts, with_unread_cards
from pagelog.learning.repair.missing_pager import with_next_page
from pagelog.learning.repair.redesign_check import CheckResult, check, unchecked_fields
from pagelog.learning.repair.wrapper_repair import Mended, mend, only_takes_roles, repair

__all__ = [
    "CheckResult",
    "Mended",
    "check",
    "mend",
    "only_takes_roles",
    "repair",
    "unchecked_fields",
    "with_both_layouts",
    "with_next_page",
    "with_unread_cards",
]
