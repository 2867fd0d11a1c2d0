"""A slow evaluator that follows the language reference word for word, and random pages and rules for it."""

import random
import re
from dataclasses import dataclass
from fractions import Fraction

from pagelog.page import Document, Element, Text

TAGS = ["div", "div", "section", "span", "table", "tr", "td"]
CLASSES = ["", "", " class=x", ' class="x y"']


def below(node):
    return [found for child in node for found in (child, *below(child))]


def elements(node, tag=None):
    return [child for child in node if isinstance(child, Element) and tag in (None, child.tag)]


def is_leaf(node):
    if isinstance(node, Text):
        return bool(node.data.strip())
    return node.tag != "head" and not elements(node) and not node.text.strip()


@dataclass
class Path:
    steps: list
    class_: str | None

    def text(self):
        steps = "." + ".".join(self.steps)
        return f"({steps}, [(class, {self.class_})])" if self.class_ else steps

    def find(self, scope, any_depth=False):
        nodes = {scope}
        for step in ["*"] * any_depth + self.steps:
            nodes = {found for node in nodes for found in self._step(node, step)}
        return [node for node in below(scope) if node in nodes and self._passes(node)]

    def _step(self, node, step):
        if step == "*":
            return [node, *(n for n in below(node) if isinstance(n, Element))]
        parents = [node]
        if isinstance(node, Document):
            parents += [node.root, *elements(node.root, "body")]
        if step == "tr":
            parents += elements(node, "tbody")
        if step == "content":
            return [child for parent in parents for child in parent if isinstance(child, Text) and is_leaf(child)]
        return [child for parent in parents for child in elements(parent, step)]

    def _passes(self, node):
        if not self.class_:
            return True
        while isinstance(node, Text) or (self.steps[-1] == "content" and node.tag == "span" and not node.attr("class")):
            node = node.parent
        if self.steps[-1] == "content" and node.tag != "span":
            return False
        return any(re.fullmatch(self.class_, token) for token in (node.attr("class") or "").split())


@dataclass
class Condition:
    name: str
    path: Path
    distance: tuple
    pattern: str | None
    negated: bool

    def text(self, number):
        output = f"Y{number}" if self.pattern else "_"
        if self.name == "contains":
            atom = f"contains(X, {self.path.text()}, {output})"
        else:
            atom = f"{self.name}(S, X, {self.path.text()}, {self.distance[0]}, {self.distance[1]}, {output}, _)"
        sign = "not " * self.negated
        return f"{atom}, {sign}{self.pattern}(_, {output})" if self.pattern else sign + atom

    def holds(self, scope, target, known):
        found = self.path.find(target if self.name == "contains" else scope, any_depth=True)
        found = [node for node in found if self.name == "contains" or self._is_near(scope, target, node)]
        if self.pattern:
            return any((node in known[self.pattern]) != self.negated for node in found)
        return bool(found) != self.negated

    def _is_near(self, scope, target, context):
        def on_side(node):
            """All that lies wholly on this side of a node."""
            every, own = below(scope), [node, *below(node)]
            if self.name == "after":
                return every[every.index(own[-1]) + 1 :]
            return [n for n in every[: every.index(node)] if node not in below(n)]

        if context not in on_side(target):
            return False
        leaves = [node for node in on_side(target) if is_leaf(node)]
        between = [node for node in leaves if node not in (context, *below(context), *on_side(context))]
        return self.distance[0] <= Fraction(100 * len(between), len(leaves) or 1) <= self.distance[1]


@dataclass
class Rule:
    pattern: str
    parent: str
    path: Path
    conditions: list
    ranges: list

    def text(self):
        body = [f"subelem(S, {self.path.text()}, X)", *(c.text(n) for n, c in enumerate(self.conditions))]
        return f"{self.pattern}(S, X) <- {self.parent}(_, S), {', '.join(body)} {', '.join(map(str, self.ranges))}\n"

    def find(self, scope, known):
        found = minimal([n for n in self.path.find(scope) if all(c.holds(scope, n, known) for c in self.conditions)])
        ranges = [[end if end > 0 else len(found) + end + 1 for end in ends] for ends in self.ranges]
        return [node for n, node in enumerate(found, 1) if not ranges or any(a <= n <= b for a, b in ranges)]


def minimal(nodes):
    return [node for node in nodes if not any(other in below(node) for other in nodes)]


def evaluate(rules, document):
    patterns = {rule.pattern: rule.parent for rule in rules}
    known, facts = {"page": [document]}, {}
    for pattern, parent in patterns.items():
        for scope in known[parent]:
            found = [node for rule in rules if rule.pattern == pattern for node in rule.find(scope, known)]
            facts[pattern, scope] = minimal([node for node in below(scope) if node in found])
        known[pattern] = [node for scope in known[parent] for node in facts[pattern, scope]]

    def tree(pattern, node):
        children = [name for name, parent in patterns.items() if parent == pattern]
        return pattern, node, [tree(name, item) for name in children for item in facts[name, node]]

    return tree("page", document)


def outline(instance):
    return instance.pattern, instance.item, [outline(child) for child in instance.children]


def random_case(seed):
    chance = random.Random(seed)

    def markup(depth):
        if not depth or chance.random() < 0.2:
            return chance.choice(["a", "b ", " ", "<img>"])
        tag, inner = chance.choice(TAGS[:5]), "".join(markup(depth - 1) for _ in range(chance.randint(0, 3)))
        inner = f"<tr><td>{inner}</td></tr>" * chance.randint(1, 2) if tag == "table" else inner
        return f"<{tag}{chance.choice(CLASSES)}>{inner}</{tag}>"

    def path(last=(*TAGS, "content")):
        steps = chance.choice(
            [[], ["*"], ["*"], ["*"], [chance.choice(TAGS)], ["*", chance.choice(TAGS), "*"], ["*", "table"]]
        )
        return Path(
            [*steps, "tr" if steps[-1:] == ["table"] else chance.choice(last)],
            chance.choice([None, None, None, "x", "y"]),
        )

    def condition(earlier):
        distance = chance.choice([(0, 100), (0, 100), (0, 0), (0, 50), (25, 75)])
        name, pattern = chance.choice(["before", "after", "contains"]), chance.choice([None, *earlier])
        return Condition(name, path(), distance, pattern, chance.random() < 0.3)

    rules, patterns = [], []
    for pattern in "pqr":
        parent = chance.choice(["page", *patterns])
        for _ in range(chance.randint(1, 2)):
            conditions = [condition(patterns) for _ in range(chance.choice([0, 0, 1, 1, 2]))]
            ranges = chance.choice([[], [], [], [[1, 1]], [[2, -1]], [[1, 1], [-1, -1]]])
            rules.append(Rule(pattern, parent, path(), conditions, ranges))
        patterns.append(pattern)
    return "<body>" + "".join(markup(3) for _ in range(4)), rules
