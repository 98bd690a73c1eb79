"""The table of outcomes, and the targets."""

from statistics import median

from . import coq_interval, ours
from .problems import Outcome, Row

#: Each problem, with the outcome of each solver.
Results = list[tuple[Row, dict[str, Outcome]]]
MAX_RATIO = {coq_interval.NAME: 1 / 2}


def print_line(name: str, truth: str, cells: list[str]) -> None:
    print(f"{name:<32}{truth:<11}{''.join(f'{c:<25}' for c in cells)}".rstrip(), flush=True)


def cell(outcome: Outcome) -> str:
    return f"{outcome.verdict:<10}{outcome.seconds:8.4f} s" if outcome.decided else outcome.verdict


def summarise(results: Results, peers: list[str]) -> bool:
    """Print the totals, and say whether every target is met."""
    solvers = [ours.NAME, *peers]
    wrong = [
        f"{row.name} ({solver}: {outcome.verdict})"
        for row, outcomes in results
        for solver, outcome in outcomes.items()
        if outcome.verdict == "failed" or (outcome.decided and not row.is_solved_by(outcome))
    ]
    print(f"\nWrong verdicts: {_listed(wrong)}\n")

    print_line("", "of", solvers)
    _count("False, refuted", _labelled(results, "false"), solvers)
    _count("Undefined, shown so", _labelled(results, "undefined"), solvers)
    true = _labelled(results, "true")
    _count("True, proved", true, solvers)
    for family in dict.fromkeys(row.family for row, _ in true):
        _count(f"  {family}", [(row, each) for row, each in true if row.family == family], solvers)

    met = [_compare(results, peer) for peer in peers]
    return not wrong and all(met)


def _labelled(results: Results, truth: str) -> Results:
    return [(row, outcomes) for row, outcomes in results if row.truth == truth]


def _count(title: str, results: Results, solvers: list[str]) -> None:
    if results:
        counts = [sum(row.is_solved_by(each[s]) for row, each in results) for s in solvers]
        print_line(title, str(len(results)), [str(count) for count in counts])


def _compare(results: Results, peer: str) -> bool:
    solved = [(row, each) for row, each in results if row.is_solved_by(each[peer])]
    lost = [
        row.name for row, each in _labelled(solved, "true") if not row.is_solved_by(each[ours.NAME])
    ]
    print(f"\nProved by {peer} and not by {ours.NAME}: {_listed(lost)}")
    pairs = [
        (each[ours.NAME].seconds, each[peer].seconds)
        for row, each in solved
        if row.is_solved_by(each[ours.NAME])
    ]
    if not pairs:
        return not lost
    our_median, their_median = (median(times) for times in zip(*pairs, strict=True))
    ratio = our_median / their_median
    print(
        f"On the {len(pairs)} that both solve, the median is {our_median:.4f} s against "
        f"{their_median:.4f} s, a ratio of {ratio:.2f}. "
        f"The median of the ratios is {median(a / b for a, b in pairs):.2f}."
    )
    if peer not in MAX_RATIO:
        return not lost
    fast = ratio <= MAX_RATIO[peer]
    print(f"The target is a ratio of at most {MAX_RATIO[peer]}: {'met' if fast else 'MISSED'}.")
    return fast and not lost


def _listed(names: list[str]) -> str:
    return ", ".join(names) or "none"
