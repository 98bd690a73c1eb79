"""The prover on a file of labelled problems, beside CoqInterval and z3 if they are installed.

The exit status is 1 if a verdict is wrong, if only a peer proves some problem, or if the median
processor time is more than half of CoqInterval's.
"""

import argparse
import sys
from math import inf
from pathlib import Path

from contest import ours
from contest.peers import PEERS, Attempts
from contest.problems import CLASSICAL, NOT_TRIED, load
from contest.summary import Results, cell, print_line, summarise

from prtheory.errors import InputError


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("file", nargs="?", type=Path, default=CLASSICAL, help="default: classical.json")
    add("--only", nargs="+", default=[], metavar="NAME", help="problems or families")
    add("--timeout", type=float, default=10, metavar="SECONDS", help="for each; default: 10")
    add("--peer-results", type=Path, metavar="FILE", help="save the peers' results, and reuse them")
    add("--listed", action="store_true", help="try a peer only where a row's `peers` names it")
    add("--alone", action="store_true", help="run no peer")
    options = parser.parse_args()
    if not 0 < options.timeout < inf:
        parser.error("--timeout must be a positive number of seconds")
    if options.peer_results and not options.peer_results.parent.is_dir():
        parser.error(f"there is no folder {options.peer_results.parent}")
    return options


def main(options: argparse.Namespace) -> bool:
    rows, attempts = load(options.file, options.only), Attempts(options.peer_results)
    peers = []
    for peer in () if options.alone else PEERS:
        if peer.is_installed():
            peers.append(peer)
        else:
            print(f"{peer.NAME} is not installed, so it is left out.")
    names = [peer.NAME for peer in peers]

    print_line("problem", "truth", [ours.NAME, *names])
    results: Results = []
    for row in rows:
        outcomes = {ours.NAME: ours.solve(row, options.timeout)}
        for peer in peers:
            if options.listed and peer.NAME not in row.peers:
                outcomes[peer.NAME] = NOT_TRIED
            else:
                outcomes[peer.NAME] = attempts.outcome(peer, row, options.timeout)
        print_line(row.name, row.truth, [cell(outcome) for outcome in outcomes.values()])
        results.append((row, outcomes))
    return summarise(results, names)


if __name__ == "__main__":
    try:
        sys.exit(not main(arguments()))
    except InputError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
