"""Propose the groups of boxes that may be a list's records. Ranking decides among them."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import pairwise, takewhile

from pagelog.learning.discovery.page_regions import PageRegions
from pagelog.learning.discovery.spans import BoxSpan
from pagelog.learning.grid import Grid
from pagelog.learning.signals.sampling import FULL_SAMPLE, MODELS, QUICK_SAMPLE, WIDE_SAMPLE
from pagelog.learning.synthesis.names import SHORTEST_TITLE
from pagelog.learning.synthesis.sibling_runs import LONGEST_RUN, opening
from pagelog.page.boxes import EMPHASIS, TEXT, Box, BoxTree
from pagelog.page.text import BLOCKS

Group = tuple[Box, ...]

GROUPS_KEPT = 50  # the largest ones
BOILERPLATE_WORTH = 0.1  # or the many parts of a large menu would crowd out a short list
SMALLEST_SHARE = 0.02  # of the largest group's size


def candidate_lists(tree: BoxTree, grid: Grid, regions: PageRegions) -> list[tuple[BoxSpan, ...]]:
    """The candidate lists, each as its records in document order."""
    found = _largest(tree, regions, [*_alike_by_markup(tree), *_around_links(tree), *_from_grid(tree, grid)])
    subsets = [subset for group in found[:QUICK_SAMPLE] for subset in _subsets(tree, group)]
    groups = list(dict.fromkeys([*found, *map(_lifted, subsets)]))
    heads = dict.fromkeys([*groups, *_heads(tree)])
    runs = sorted(filter(None, map(_runs, heads)), key=lambda spans: -size_of(tree, spans))
    return [*(tuple((box,) for box in group) for group in groups), *runs[:FULL_SAMPLE]]


def size_of(tree: BoxTree, spans: Iterable[BoxSpan]) -> int:
    return sum(tree.size(span[0].start, span[-1].end) for span in spans)


def _alike_by_markup(tree: BoxTree) -> Iterator[Group]:
    """Siblings, cousins and boxes anywhere that share a tag and maybe a class."""
    groups: dict[Hashable, list[Box]] = defaultdict(list)
    for box in tree.elements:
        if box.start == box.end or box.parent is None or box.tag in EMPHASIS:
            continue
        groups[box.parent, box.tag].append(box)
        groups[box.path].append(box)
        if box.tag in BLOCKS:
            groups[box.parent].append(box)
        groups[box.parent.parent, box.path, *box.parent.classes[:1]].append(box)
        if box.tag == "article":
            groups[box.tag].append(box)
        for name in box.classes[:4]:
            groups[box.parent, box.tag, name].append(box)
            groups[box.path, name].append(box)
            groups[box.tag, name].append(box)
    return (_outermost(group) for group in dict.fromkeys(tuple(group) for group in groups.values() if len(group) > 1))


def _around_links(tree: BoxTree) -> Iterator[Group]:
    """For links that are marked up alike anywhere, at any depth, the widest boxes of one sort that hold one each."""
    kinds: dict[int, list[Box]] = defaultdict(list)
    for box in tree.elements:
        if box.tag == "a" and tree.size(box.start, box.end) >= SHORTEST_TITLE:
            kinds[tree.kinds[box.start]].append(box)
    for links in sorted(kinds.values(), key=len, reverse=True)[:QUICK_SAMPLE]:
        starts, ends = (
            [0, *(link.end for link in links[:-1])],
            [*(link.start for link in links[1:]), len(tree.leaves)],
        )
        chains = list(map(_ancestors_between, links, starts, ends))
        sort = Counter(_sort_of(chain[-1]) for chain in chains).most_common(1)[0][0]
        boxes = (next((box for box in reversed(chain) if _sort_of(box) == sort), None) for chain in chains)
        if group := tuple(filter(None, boxes)):
            yield _outermost(group)


def _ancestors_between(inner: Box, start: int, end: int) -> list[Box]:
    return [inner, *takewhile(lambda box: start <= box.start and box.end <= end, inner.ancestors())]


def _sort_of(box: Box) -> tuple[str, ...]:
    return box.tag, *box.classes[:1]


def _from_grid(tree: BoxTree, grid: Grid) -> Iterator[Group]:
    """For each row cluster, the boxes that hold one cycle each."""
    leaves = {leaf.node: leaf for leaf in tree.leaves}
    for cluster in grid.clusters:
        starts = [leaf.parent for item in cluster.starts if (leaf := leaves.get(grid.texts[item])) and leaf.parent]
        if starts:
            path = Counter(box.path for box in starts).most_common(1)[0][0]
            yield tuple(dict.fromkeys(box for box in starts if box.path == path))


def _outermost(group: Group) -> Group:
    kept = [group[0]]
    for box in group[1:]:
        if box.start >= kept[-1].end:
            kept.append(box)
    return tuple(kept)


def _largest(tree: BoxTree, regions: PageRegions, groups: Iterable[Group]) -> list[Group]:
    """The groups with the most content, where one huge member does not count for more than the next."""
    sizes: dict[Group, float] = {}
    for group in dict.fromkeys(_lifted(group) for group in groups if len(group) > 1):
        each = sorted(tree.size(box.start, box.end) for box in group)
        sizes[group] = sum(each) - each[-1] + each[-2]
    for group in sorted(sizes, key=lambda group: -sizes[group])[:WIDE_SAMPLE]:
        if regions.is_boilerplate(group[0]) and regions.is_boilerplate(group[-1]):
            sizes[group] *= BOILERPLATE_WORTH
    ranked = sorted(sizes, key=lambda group: -sizes[group])[:GROUPS_KEPT]
    return [group for group in ranked if sizes[group] >= SMALLEST_SHARE * sizes[ranked[0]]]


def _lifted(group: Group) -> Group:
    """The widest boxes that still hold one member each, so that no record is a part of itself."""
    while group[0].parent is not group[1].parent:
        parents = tuple(box.parent for box in group if box.parent)
        if len(parents) < len(group) or any(a.end > b.start or a.tag != b.tag for a, b in pairwise(parents)):
            break
        group = parents
    return _levelled(group)


def _levelled(group: Group) -> Group:
    """Where only some records are wrapped once more, lift each member that is a part of another to that record."""
    if len(sorts := {_sort_of(box) for box in group}) == 1:
        return group
    members = Counter(box.parent for box in group)
    wholes = {box for box, count in members.items() if count == 1 and box and box.classes and _sort_of(box) in sorts}
    levelled = tuple(box.parent if box.parent and box.parent in wholes else box for box in group)
    return levelled if all(a.end <= b.start for a, b in pairwise(levelled)) else group


def _subsets(tree: BoxTree, group: Group) -> Iterator[Group]:
    """A group without its odd members: headers, adverts, or the other parts of records that span siblings."""
    shapes = [tree.shape(box.start, box.end) for box in group]
    holders: dict[int, list[Box]] = defaultdict(list)
    for box, shape in zip(group, shapes, strict=True):
        for kind in shape:
            holders[kind].append(box)
    votes = Counter(tuple(boxes) for boxes in holders.values() if min(3, len(group) // 2) <= len(boxes) < len(group))
    likely = sorted(votes, key=lambda boxes: -votes[boxes] * len(boxes))[:MODELS]
    return (subset for subset in likely if len(subset) > 1)


def _heads(tree: BoxTree) -> Iterator[Group]:
    """Siblings that may each begin a run, however small they are: a heading, a term, a number."""
    for parent in (tree.root, *tree.elements):
        if len(parent.children) < 4:
            continue
        groups: dict[Hashable, list[Box]] = defaultdict(list)
        for before, box in zip([None, *parent.children], parent.children, strict=False):
            if box.tag != TEXT:
                groups[_sort_of(box)].append(box)
            elif (before is None or before.start == before.end) and (start := opening(tree.texts[box.start])):
                groups[start].append(box)
        yield from (tuple(group) for group in groups.values() if len(group) > 1 and group[0].tag != "br")


def _runs(heads: Group) -> tuple[BoxSpan, ...]:
    """The runs from each head up to the next, if that adds something to most of the heads."""
    spans: list[BoxSpan] = []
    for head, following in pairwise([*heads, None]):
        siblings = head.parent.children if head and head.parent else []
        if head and following and following.parent is head.parent:
            spans.append(tuple(siblings[head.place : following.place]))
        elif head:
            # The last run reaches its container's end, but what follows the list should not count against it.
            usual = max(map(len, spans[-LONGEST_RUN:]), default=LONGEST_RUN)
            spans.append(tuple(siblings[head.place : head.place + usual]))
    spans = [span for span in spans if span[-1].end > span[0].start]
    longer = sum(span[-1].end > span[0].end for span in spans)
    shared = len({span[0].parent for span in spans}) * 2 <= len(spans)
    return tuple(spans) if shared and longer > 1 and longer * 2 > len(spans) and not _out_of_step(spans) else ()


def _out_of_step(spans: Sequence[BoxSpan]) -> bool:
    """Whether an `hr` cuts most runs in two, and the half after it also stands before the first run.

    Such runs would pair each record with the start of the next.
    """
    cut = [span for span in spans if any(box.tag == "hr" and span[0].start < box.start < span[-1].end for box in span)]
    if len(cut) * 2 <= len(spans) or not (first := spans[0][0]).parent:
        return False
    ending, earlier = _last_shown(cut[0]), _last_shown(first.parent.children[: first.place])
    while ending and earlier and earlier.tag != ending.tag:  # an unclosed element may have swallowed it
        earlier = _last_shown(earlier.children)
    return earlier is not None


def _last_shown(boxes: Sequence[Box]) -> Box | None:
    return next((box for box in reversed(boxes) if box.end > box.start), None)
