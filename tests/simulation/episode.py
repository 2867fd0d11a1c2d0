"""One episode: a site, a watch on it and some forty runs, all decided by a seed. Django must be set up first."""

import traceback
from datetime import UTC, datetime, timedelta
from random import Random
from unittest.mock import patch

from tests.simulation.disturbances import DISTURBANCES, DeadDetails, NewTheme, Paused, Ticking
from tests.simulation.languages import LANGUAGES
from tests.simulation.owner import Owner, written_wrapper
from tests.simulation.results import Fault, Result
from tests.simulation.scoring import Finding, Judge, check_stored, number_of
from tests.simulation.site import LINK_FORMS, Site
from tests.simulation.themes import THEMES
from tests.simulation.truth import FEWEST, Truth

START = datetime(2027, 1, 4, 12, tzinfo=UTC)
CALM_RUNS = 6
PATIENCE = 3  # undisturbed runs in which a watch that shows trouble must mend itself or tell its owner
RULES = [
    ["new", "changed", "gone", "back"],
    ["new", "changed", "gone", "back"],
    ["new", "gone", "back"],
    ["price drops"],
    ["price drops", "new", "gone"],
    ["price < {limit}"],
    ["back in stock", "sold out"],
    ["price < {limit}", "back in stock", "gone", "back"],
]


class Setup:
    """What a seed decides about the site and its watch."""

    def __init__(self, seed):
        random = Random(f"setup {seed}")
        self.seed, self.theme, self.language = seed, random.choice(THEMES), random.choice(LANGUAGES)
        self.link_form, self.page_size = random.choice(LINK_FORMS), random.choice([8, 10, 12, 16])
        self.pager = random.choice(["next", "next", "next", "numbers", "numbers", "counter"])
        self.details = self.pager != "numbers" and random.random() < 0.25
        self.written = self.details or self.pager == "counter"
        self.counts, self.skus, self.ends_with_404 = (random.random() < 0.5 for _ in range(3))
        self.growing = random.random() < 0.2
        self.size = random.randint(FEWEST + 1, self.page_size) if self.growing else random.randint(18, 34)
        limit = self.language.money(random.choice([80, 120, 160]))[0]
        self.rules = [rule.format(limit=int(limit)) for rule in random.choice(RULES)]
        self.shared, self.late_twins = random.random() < 0.3, random.random() < 0.5

    def __str__(self):
        traits = [name for name in ("written", "details", "counts", "skus", "growing", "shared") if getattr(self, name)]
        site = f"{self.theme.__name__}, {self.language.tag}, {self.size} products, {self.page_size} a page"
        return f"seed {self.seed}: {site}, pager {self.pager}, {', '.join(traits)}; rules {self.rules}"


def run_episode(seed, only, runs, trace=lambda line: None):
    """`only` names the disturbances that may occur. `trace` gets a few lines on each run."""
    setup = Setup(seed)
    truth = Truth(Random(f"truth {seed}"), setup.language, setup.size, setup.growing, setup.late_twins)
    with Site(setup, truth) as site, patch("django.utils.timezone.now", lambda: START + timedelta(hours=truth.hour)):
        episode = Episode(site, [kind for name, kind in DISTURBANCES.items() if name in only], trace)
        try:
            episode.play(runs)
        except Exception:  # noqa: BLE001 - one episode's crash must not cost the others' results
            episode.report([Finding("error", traceback.format_exc())])
    episode.result.events = truth.events
    return episode.result


class Episode:
    def __init__(self, site, kinds, trace):
        self.site, self.setup, self.truth, self.trace = site, site.setup, site.truth, trace
        self.random, self.result = Random(f"disturbances {self.setup.seed}"), Result()
        self.standing = [kind(site, self.random) for kind in kinds if self.random.random() < kind.standing]
        unfit = {DeadDetails: not self.setup.details, Paused: not self.setup.shared}
        self.kinds = [kind for kind in kinds if kind.passing and not unfit.get(kind)]
        self.kinds += [kind for kind in self.kinds if kind in unfit]  # few episodes can have them, so twice as often
        self.passing, self.recent = [], {}
        self.empty_runs = self.unreadable_runs = 0
        self.was_troubled = False

    def play(self, runs):
        self.trace(str(self.setup))
        self._begin()
        for number in range(runs + CALM_RUNS):
            self.truth.advance(self.random.choice([1, 2, 3, 6, 12, 24]), calm=number >= runs)
            self._disturb(calm=number >= runs)
            if self.owner.respond(troubled=self._run()):
                self._run(confirmed=True)
            self._log()
        source = self.owner.watch.source
        self.report(check_stored([(row.data, row.gone_at) for row in source.records.all()], self.truth.offers()))
        self.trace(f"The wrapper at the end:\n{source.wrapper_text}")

    def _begin(self):
        self.site.disturb(self.standing)
        ages = any(isinstance(disturbance, Ticking) for disturbance in self.standing)
        wrapper = written_wrapper(self.site, ages) if self.setup.written else None
        self.owner = Owner(self.site, self.setup.rules, wrapper, self.setup.shared)
        self.result.acts, self.result.notices = self.owner.acts, self.owner.notices
        self.trace(self.owner.watch.source.wrapper_text)
        self.judge = Judge(self.setup.rules, self.truth.offers())
        self._run()

    def _disturb(self, calm):
        if calm:
            self._end(self.passing)
        elif self.kinds and len(self.passing) < 2 and self.random.random() < (0.12 if self.passing else 0.4):
            kind = self.random.choice(self.kinds)
            if not any(_clash(kind, type(other)) for other in self.standing + self.passing):
                self.passing.append(kind(self.site, self.random))
        self.site.disturb(self.standing + self.passing)
        for disturbance in self.passing:
            disturbance.each_run()
        for disturbance in self.passing:
            disturbance.act(self.owner)

    def _end(self, disturbances):
        for disturbance in disturbances:
            disturbance.end()
        self.passing = [disturbance for disturbance in self.passing if disturbance not in disturbances]

    def _run(self, confirmed=False):
        """Run the watch and score its alerts. True if it shows trouble."""
        site, owner = self.site, self.owner
        run, paused = owner.run(), owner.watch.paused
        troubled = run.outcome in ("partial", "failed", "broken") or owner.watch.source.health != "ok"
        excused = site.hides_list or paused or (self._may_wait(troubled) and not confirmed)
        active = list(map(str, site.disturbances))
        self.recent |= dict.fromkeys(active + self._odd_truths())
        self.result.runs.update({name.partition("(")[0] for name in active + self._odd_truths()} or ["none"])
        for disturbance in self.passing:
            disturbance.runs_left -= 1
        self._end([disturbance for disturbance in self.passing if disturbance.runs_left <= 0])

        self._trace_run(run, active, excused)
        alerts = owner.read_alerts()
        self.result.alerts += len(alerts)
        self._log(f"alert {number_of(alert.new or alert.old)} {alert}" for alert in alerts)
        self.report(self.judge.score(alerts, site.moments, excused, site.hidden))
        if not (excused or site.hidden or active[len(self.standing) :]):
            self.recent = {}
        return troubled

    def _may_wait(self, troubled):
        """Whether an undisturbed run may hold back its alerts: for an empty list, or a theme that is new to it."""
        theme, owner = self.site.theme.name, self.owner
        self.empty_runs = 0 if self.truth.listed else self.empty_runs + 1
        if theme in owner.readable or (not troubled and self.truth.listed):
            owner.readable = [*(name for name in owner.readable if name != theme), theme][-2:]
            self.unreadable_runs = 0
        elif owner.sees_working_list():
            self.unreadable_runs += 1
        # One more, since the owner sees whether it stays broken before they discover a wrapper.
        new_theme = theme not in owner.readable and troubled and self.unreadable_runs <= PATIENCE + 1
        owner_must_wait = owner.warned and not owner.sees_working_site()
        held = troubled and self.empty_runs > 0 and (self.empty_runs <= PATIENCE or owner_must_wait)
        # An empty list takes two runs in a row, so the first after a failed one may wait too.
        is_first_look, self.was_troubled = self.empty_runs == 1 or (self.empty_runs and self.was_troubled), troubled
        return bool(new_theme or is_first_look or held)

    def _odd_truths(self):
        """True states that faults are listed by, as they are by disturbances."""
        return ["empty"] * (not self.truth.listed) + ["currency"] * (self.truth.run in self.truth.foreign_runs)

    def _trace_run(self, run, active, excused):
        truth, site = self.truth, self.site
        self.trace(
            f"run {truth.run} [{', '.join(active)}] {site.theme.name}, {len(truth.listed)} listed"
            f"{', may wait' if excused else ''}: {run.outcome}, {run.count} stored. {run.message}"
        )
        self._log([f"events: {', '.join(truth.log)}", *(f"problem: {problem}" for problem in run.problems)])

    def _log(self, lines=()):
        for line in [*self.owner.log, *lines]:
            self.trace(f"    {line}")
        self.owner.log.clear()

    def report(self, findings):
        active = (*map(str, self.site.disturbances), *self._odd_truths())
        earlier = tuple(name for name in self.recent if name not in active)
        for finding in findings:
            fault = Fault(self.setup.seed, self.truth.run, finding.kind, finding.explanation, active, earlier)
            self.result.faults.append(fault)
            self.trace(f"    FAULT {fault}")


def _clash(kind, other):
    return kind is other or (issubclass(kind, NewTheme) and issubclass(other, NewTheme))
