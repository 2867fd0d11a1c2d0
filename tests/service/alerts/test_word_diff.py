import pytest

from pagelog.service.alerts.word_diff import word_diff


@pytest.mark.parametrize(
    ("old", "new", "shown"),
    [
        ("It costs £12.00 a month.", "It costs £15.00 a month.", "It costs £[-12.00-]{+15.00+} a month."),
        ("We never sell data.", "We sell data.", "We [-never-] sell data."),
        ("We sell data", "We sell data today", "We sell data {+today+}"),
        ("We sell data today", "We sell data", "We sell data [-today-]"),
        ("Be kind.\nPay up.", "Be kind.\nNo dogs.\nPay up.", "Be kind. ¶ {+No dogs.+} ¶ Pay up."),
        ("退款期限为十四天。其他不变。", "退款期限为七天。其他不变。", "退款期限为[-十四-]{+七+}天。其他不变。"),
        ("a " * 99 + "x" + " b" * 99, "a " * 99 + "y" + " b" * 99, "…" + "a " * 29 + "[-x-]{+y+}" + " b" * 29 + " b…"),
        ("Be kind.", "Be \x1bcruel.", "Be [-kind-]{+cruel+}."),
    ],
)
def test_an_excerpt(old, new, shown):
    assert word_diff(old, new).lines() == [shown]


def test_a_diff_is_short_however_much_changed():
    old = "\n".join(f"Clause {n} costs 5 coins. {'It says the usual things. ' * 8}" for n in range(2000))
    lines = word_diff(old, old.replace("5 coins", "6 coins")).lines()
    assert len("".join(lines)) < 5000 and lines[-1] == f"… and {2001 - len(lines):,} more changes"
    assert len("".join(word_diff("no " * 50_000, "yes " * 50_000).lines())) < 1500
