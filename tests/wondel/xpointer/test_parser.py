from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagelog.errors import WrapperError
from pagelog.page import Page
from pagelog.wondel.pointer_wrapper import PointerWrapper
from pagelog.wondel.xpointer.parser import is_pointer, parse_pointer


@pytest.mark.parametrize(
    ("marked", "reason"),
    [
        ("^", "expected a keyword such as CHILD, found the end"),
        ("ROOT().^DESCENDENT(1,A)", "did you mean DESCENDANT?"),
        ("CHILD(1,A^", "expected ')' to close CHILD"),
        ("CHILD(^A)", "expected a number, a range or ALL, found 'A'"),
        ("CHILD(^0,A)", "counting starts at 1"),
        ("CHILD(^4-2,A)", "write 2-4"),
        ("CHILD(1,^#pie)", "one of #element"),
        ("CHILD(1,A,HREF^)", "the attribute's value"),
        ("CHILD(1,A) ^ATTR(HREF)", "expected '.' or the end"),
        ("CHILD(1,A).^ROOT()", "can only come first"),
        ("CHILD(1,A).^SUBSET(1,B)", "must follow a SPAN"),
        ("ATTR(HREF).^CHILD(1)", "needs an element"),
        ('STRING(1,^"(")', "is wrong"),
        ('STRING(1,^"a)', "never closed"),
        ('ATOM(1,^"")', "needs a text"),
        ("SPAN(CHILD(1)^)", "the span's end"),
    ],
)
def test_a_mistake_gets_a_caret(marked, reason):
    with pytest.raises(WrapperError) as caught:
        parse_pointer(marked.replace("^", ""))
    assert reason in caught.value.reason
    assert caught.value.offset == marked.index("^")


@pytest.mark.parametrize(("text", "expected"), [("child (1", True), ("Child care (1)", False), ("Physics(2)", False)])
def test_content_is_a_pointer_if_it_starts_with_a_keyword_and_a_bracket(text, expected):
    assert is_pointer(text) is expected


TERMS = """ROOT() CHILD(-1) DESCENDANT(ALL) ANCESTOR(1) PRECEDING(2--1,#all) FOLLOWING(-1,B) PSIBLING(1) BFS() ATTR(id)
SPAN(CHILD(1),FOLLOWING(2)) SPAN(STRING(1,"a"),CHILD(1)) SUBSET(1) STRING(ALL,"",-2,9) ATOM(ALL,".?") (1) WEBPAGE(id)"""


@given(st.lists(st.sampled_from(TERMS.split()), min_size=1, max_size=5))
def test_any_chain_of_terms_selects_or_says_why_not(terms):
    with suppress(WrapperError):
        found, problems = PointerWrapper(".".join(terms)).read(Page("<p id=x>a <b>b</b><!--c--><script>d</script><p>e"))
        assert bool(found) != bool(problems)
