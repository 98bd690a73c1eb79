"""Does Hypothesis find each lemma's mutants with no stored witness to help it?

    python benchmarks/mutants.py [PATTERN]... [--seeds 20] [--examples 2000] [--suite paper]

Prints a Markdown table, and exits with 1 if a mutant is missed at more than one seed in 20.
"""

import argparse
import sys
from collections.abc import Iterator
from statistics import median
from time import process_time

from prtheory.claims import All, ForEveryLaw, Mutant, Outcome, Statement, load_suite
from prtheory.claims.generated import Property


def properties(statement: Statement | None) -> Iterator[Property]:
    if isinstance(statement, Property):
        yield statement
    elif isinstance(statement, ForEveryLaw):
        yield statement.attack()
    elif isinstance(statement, All):
        for part in statement.parts:
            yield from properties(part)


def cases_to_refute(parts: list[Property], examples: int, seed: int) -> int | None:
    """How many cases the search took, or None if it found no counterexample."""
    for part in parts:
        found = part.search(examples, seed, shrink=False)
        if found.finding is not None and found.finding.outcome == Outcome.REFUTED:
            return found.tried + 1
    return None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("patterns", nargs="*", help="part of a claim's id or source")
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--examples", type=int, default=2000, help="the budget of each search")
    parser.add_argument("--suite", default="paper")
    options = parser.parse_args()

    print("| Claim | Mutant | Seeds that find it | Median cases | Most cases |")
    print("|---|---|--:|--:|--:|")
    tried = passed = 0
    for claim in load_suite(options.suite).select(*options.patterns):
        checks = (claim.checked_statement(), claim.second_opinion)
        true = [part.text() for check in checks for part in properties(check)]
        for mutant in claim.all_mutants():
            parts = list(properties(mutant.apply(claim.statement, claim.constants)))
            formulas = {key: x for key, x in mutant.changes.items() if not isinstance(key, str)}
            if claim.second_opinion and formulas:  # It has other fields, and shares only formulas.
                parts[:0] = properties(Mutant("", formulas).apply(claim.second_opinion, {}))
            parts = [part for part in parts if part.text() not in true] or parts
            if not parts:
                continue
            searches = [cases_to_refute(parts, options.examples, s) for s in range(options.seeds)]
            counts = [count for count in searches if count]
            tried, passed = tried + 1, passed + (20 * len(counts) >= 19 * options.seeds)
            effort = f"{median(counts):.0f} | {max(counts)}" if counts else " | "
            found = f"{len(counts)} of {options.seeds}"
            print(f"| `{claim.id}` | {mutant.description} | {found} | {effort} |", flush=True)
    print(
        f"\n{passed} of {tried} mutants were found for at least 19 seeds in 20, with a budget of "
        f"{options.examples} cases, in {process_time():.0f} CPU seconds."
    )
    return int(not tried or passed < tried)


if __name__ == "__main__":
    sys.exit(main())
