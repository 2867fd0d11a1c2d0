"""Learn a wrapper, or one pattern's rules, from examples."""

from pagelog.learning.examples.doubts import Doubt
from pagelog.learning.examples.learner import LearningWarning, Lesson, learn, study
from pagelog.learning.examples.missing_values import Missing, NotOnPage
from pagelog.learning.examples.parsing import by_page, saved_record, typed_records
from pagelog.learning.examples.single_pattern import learn_field, learn_records
from pagelog.learning.signals.marks import Mark

__all__ = [
    "Doubt",
    "LearningWarning",
    "Lesson",
    "Mark",
    "Missing",
    "NotOnPage",
    "by_page",
    "learn",
    "learn_field",
    "learn_records",
    "saved_record",
    "study",
    "typed_records",
]
