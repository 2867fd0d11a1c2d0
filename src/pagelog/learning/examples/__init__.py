"""Learn a wrapper, or one pattern's rules, from examples."""

from pagelog.learning.examples.doubts import Doubt
from pagelog.learning.examples.given import Mark
from pagelog.learning.examples.lesson import LearningWarning, Lesson, learn, study
from pagelog.learning.examples.missing import Missing, NotOnPage
from pagelog.learning.examples.patterns import learn_field, learn_records

__all__ = [
    "Doubt",
    "LearningWarning",
    "Lesson",
    "Mark",
    "Missing",
    "NotOnPage",
    "learn",
    "learn_field",
    "learn_records",
    "study",
]
