"""Notice that a wrapper no longer fits its site, and repair it where the pages leave no doubt."""

from pagelog.learning.repair.redesign_check import CheckResult, check, unchecked_fields
from pagelog.learning.repair.wrapper_repair import generalised_fields, repair

__all__ = ["CheckResult", "check", "generalised_fields", "repair", "unchecked_fields"]
