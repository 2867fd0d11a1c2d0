"""Notice that a wrapper no longer fits its site, and repair it where the pages leave no doubt."""

from pagelog.learning.repair.redesign_check import CheckResult, check, unchecked_fields
from pagelog.learning.repair.wrapper_repair import Mended, mend, only_takes_roles, repair

__all__ = ["CheckResult", "Mended", "check", "mend", "only_takes_roles", "repair", "unchecked_fields"]
