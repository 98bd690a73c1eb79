"""Searching afresh for the certificates that the suite checks: `make certificates`."""

from dataclasses import replace

from prtheory.certify.certificate import save_certificates
from prtheory.claims import All, ForEveryLaw, Inequality, Statement, Suite, verify
from prtheory.guarantee import THEOREMS

from .suite import PROOFS, SUITE
from .theorem import STORE


def needs_a_search(statement: Statement) -> bool:
    if isinstance(statement, All):
        return any(map(needs_a_search, statement.parts))
    return isinstance(statement, Inequality | ForEveryLaw)


def store_proofs() -> None:
    bare = Suite(SUITE.title, [replace(claim, certificates=()) for claim in SUITE.claims])
    ids = [claim.id for claim in bare.claims if needs_a_search(claim.statement)]
    run = verify(bare, *ids, effort="quick")
    if failed := [claim.id for claim in run.claims if claim.outcome != claim.expected]:
        raise SystemExit(f"These claims failed, so nothing is stored: {', '.join(failed)}.")
    for old in PROOFS.glob("*.json"):
        old.unlink()
    for claim in run.claims:
        for n, certificate in enumerate(claim.evidence.certificates, 1):
            save_certificates([certificate], PROOFS / f"{claim.id}.{n}.json")


def store_theorems() -> None:
    for name, theorem in THEOREMS.items():
        theorem.certified().save(STORE / f"{name}.json")
        print(f"theorem.{name} is certified.", flush=True)


if __name__ == "__main__":
    store_proofs()
    store_theorems()
