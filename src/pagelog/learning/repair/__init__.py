"""Notice that a wrapper no longer fits its site, and mend it where the pages leave no doubt."""

from pagelog.learning.repair.redesign_check import Fit, check, unchecked_fields
from pagelog.learning.repair.wrapper_repair import repair

__all__ = ["Fit", "check", "repair", "unchecked_fields"]
