"""Printing and parsing undo each other, and the compiled rules give what a plain evaluator gives."""

import random
from decimal import Decimal

from hypothesis import given, settings
from hypothesis import strategies as st

import pagelog
from pagelog.elog import parse, syntax
from pagelog.elog.printer import print_statement
from pagelog.errors import WrapperError
from tests.elog import plain
from tests.elog.running import START

variables = st.sampled_from(["S", "X", "Y2", "Ü"]).map(syntax.Variable)
names = st.sampled_from(["item", "größe", "a_1", "notes"])
texts = st.lists(st.sampled_from([*'a ",%()[]é', "\\d", "\\\\", "\\var[Y]"]), max_size=6).map("".join)
strings = texts.map(syntax.String)
regexes = strings | st.sampled_from([".*", "(a, b)", "[,)]{1,2}", "\\var[Y].*"]).map(lambda t: syntax.String(t, True))
numbers = st.decimals(-99, 99, places=2).map(Decimal).map(syntax.Number)
steps = st.lists(st.sampled_from(["*", "td", "x-y", "content"]), min_size=1, max_size=4).map(tuple).map(syntax.Steps)


def several(members, least=0):
    return st.lists(members, min_size=least, max_size=3).map(tuple)


pairs = st.builds(syntax.PairTerm, st.sampled_from(["href", "data-x", "a b"]), regexes)
paths = st.recursive(
    steps | st.builds(syntax.Call, st.just("css"), st.tuples(strings)),
    lambda inner: (
        st.builds(syntax.TestedPath, inner, several(pairs))
        | st.builds(syntax.Call, st.just("without"), st.tuples(inner, inner))
    ),
    max_leaves=3,
)
operands = variables | numbers | strings | st.sampled_from(["1", "query"]).map(syntax.Parameter)
listings = several(st.builds(syntax.PairTerm, names, operands) | strings).map(syntax.ListTerm)
terms = operands | paths | listings | st.just(syntax.Anonymous()) | st.builds(syntax.Binding, variables, strings)
atoms = st.recursive(
    st.builds(syntax.Atom, names, several(terms), st.booleans())
    | st.builds(syntax.Atom, st.sampled_from(syntax.COMPARISONS), st.tuples(operands, operands), st.booleans())
    | st.builds(syntax.Atom, st.just("subtext"), st.tuples(variables, regexes, variables))
    | st.builds(syntax.Atom, st.just("before"), st.tuples(variables, variables, paths | strings, numbers))
    | st.builds(
        syntax.Atom, st.just("subatt"), st.tuples(variables, paths, st.just(syntax.Steps(("href",))), variables)
    ),
    lambda inner: st.builds(syntax.Atom, st.just("forall"), several(inner, 1)),
    max_leaves=2,
)
ranges = several(st.sampled_from([(1, 1), (2, -2), (-3, -1)]))
words = several(names.map(syntax.Word), 1)
statements = (
    st.builds(syntax.Rule, st.builds(syntax.Atom, names, st.tuples(variables, variables)), several(atoms, 1), ranges)
    | st.builds(syntax.Directive, st.just("hide"), words)
    | st.builds(syntax.Directive, st.sampled_from(["key", "field"]), words, words)
    | st.builds(syntax.Directive, st.just("concept"), words, st.tuples(strings | listings))
    | st.builds(syntax.Directive, st.just("remove"), st.just(()), several(paths, 1))
)
programs = several(statements).map(syntax.Program)


@given(programs)
def test_a_printed_program_parses_back(program):
    assert parse("\n".join(map(print_statement, program.statements))) == program


@settings(max_examples=300)
@given(st.integers(0, 2**32))
def test_compiled_rules_match_the_plain_evaluator(seed):
    html, rules = plain.random_case(seed)
    page = pagelog.Page(html)
    text = START + "".join(rule.text() for rule in rules)
    assert plain.outline(pagelog.compile(text).instances(page)) == plain.evaluate(rules, page.document), (text, html)


@given(st.integers(0, 2**32), st.sampled_from(["", "text one", "url", "integer"]), st.booleans())
def test_shortcuts_change_no_record(seed, type_, raw):
    html, rules = plain.random_case(seed)
    page = pagelog.Page(html.replace("<img>", "<img src=' ../1 ' class=7>").replace("b ", " 2"), "http://h/a/b/")
    path, ranges = rules[0].path.text(), random.Random(seed).choice(["", "[1, 1]", "[-1, -1]"])
    text = f"""{START}r(S, X) <- page(_, S), subelem(S, .*.div, X)
        a(S, X) <- r(_, S), subelem(S, {path}, X) {ranges}
        b(S, X) <- r(_, S), subatt(S, .img, src, X) {ranges}
        c(S, X) <- r(_, S), subatt(S, .span, class, X)
        @field a, b, c: {type_}
        """
    (quick, told), (slow, also_told) = (pagelog.compile(text + more).read(page, raw) for more in ("", "@remove .blink"))
    assert (quick, sorted(map(str, told))) == (slow, sorted(map(str, also_told)))


@given(st.integers(0, 2**32), st.data())
def test_a_damaged_wrapper_works_or_gets_a_message(seed, data):
    html, rules = plain.random_case(seed)
    text = START + "".join(rule.text() for rule in rules)
    at = data.draw(st.integers(0, len(text)))
    damaged = (
        text[:at] + data.draw(st.sampled_from(["", *'_XS,()"*1', "not "])) + text[at + data.draw(st.integers(0, 3)) :]
    )
    try:
        assert isinstance(pagelog.compile(damaged).extract(pagelog.Page(html)), list)
    except WrapperError as error:
        assert error.offset is not None
