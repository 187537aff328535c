"""Works out how far Halfturn is ahead of a set of peers on one case."""

from dataclasses import dataclass
from statistics import geometric_mean

from benchmarks.common.contest import HALFTURN, peers
from benchmarks.common.results import Standing, best, best_finished


@dataclass(frozen=True)
class Lead:
    """Halfturn's score over a peer's; only a lower bound if that peer was stopped."""

    ratio: float
    is_bound: bool


@dataclass(frozen=True)
class Comparison:
    """`finished` is the best peer that ran to the end; `stopped` one whose bound leaves room to beat it."""

    ours: Standing | None
    finished: Standing | None
    stopped: Standing | None

    @property
    def lead(self) -> Lead | None:
        rival = self.stopped or self.finished
        if not self.ours or not rival:
            return None
        return Lead(self.ours.score / rival.score, rival.is_bound)


def compare(standings: dict[str, Standing], prefix: str = "") -> Comparison:
    """Halfturn against the peers whose names begin with the prefix."""
    rivals = peers(standings, prefix)
    top = best(rivals)
    stopped = top if top and top.is_bound and top.score > 0 else None
    return Comparison(standings.get(HALFTURN), best_finished(rivals), stopped)


def mean_lead(leads: list[Lead]) -> Lead:
    """The geometric mean, which one failed case brings to zero."""
    ratios = [lead.ratio for lead in leads]
    return Lead(geometric_mean(ratios) if min(ratios) > 0 else 0.0, any(lead.is_bound for lead in leads))
