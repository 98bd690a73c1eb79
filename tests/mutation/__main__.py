"""Mutation testing of the checker and the confidence bounds. See docs/testing.md."""

import argparse
import gc
import json
import os
import sys
import time
import tomllib
from collections import Counter
from importlib import import_module
from pathlib import Path

from tests.mutation.mutants import mutants
from tests.mutation.trials import OUT_OF_TIME, ROOT, SETTINGS, killer_on_import, module_of, trials

EXPLANATIONS = Path(__file__).with_name("survivors.toml")
KILLERS = ROOT / "build" / "mutation.json"  #: the test that killed each mutant last time


def short_name(path):
    return module_of(path).rpartition(".")[2]


def try_mutants(path, killers, resume):
    """Each mutant's name, with what killed it."""
    source = (ROOT / path).read_text(encoding="utf-8")
    if failed := killer_on_import(path, source):
        sys.exit(f"The tests fail on {path} as it stands: {failed}")
    likely = []
    with trials(path) as killer_of:
        for mutant in mutants(short_name(path), source):
            last = killers.get(mutant.name)
            first = [*likely, last] if last else likely
            killer = last if resume and last else killer_of(mutant, first)
            if "::" in killer:
                likely = [*(test for test in likely if test != killer), killer]
            yield mutant.name, killer


def explained(modules):
    groups = tomllib.loads(EXPLANATIONS.read_text(encoding="utf-8")).get("survivors", [])
    names = {name for group in groups if group["why"] for name in group["mutants"]}
    return {name for name in names if not modules or name.split(".")[0] in modules}


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.mutation", description=__doc__)
    paths = {short_name(path): path for path in SETTINGS["tests"]}
    parser.add_argument("modules", nargs="*", help=f"some of: {' '.join(paths)}")
    parser.add_argument("--resume", action="store_true", help="skip the mutants killed before")
    options = parser.parse_args()
    if unknown := set(options.modules) - set(paths):
        parser.error(f"there is no module {min(unknown)}")

    os.chdir(ROOT)
    os.environ.update(PYTEST_DISABLE_PLUGIN_AUTOLOAD="1", OPENBLAS_NUM_THREADS="1")
    for name in SETTINGS["preload"]:
        import_module(name)
    gc.freeze()
    KILLERS.parent.mkdir(exist_ok=True)
    killers = json.loads(KILLERS.read_text()) if KILLERS.exists() else {}
    survivors, start = set(), time.monotonic()
    for module in options.modules or paths:
        found = dict(try_mutants(paths[module], killers, options.resume))
        killers.update(found)
        KILLERS.write_text(json.dumps(killers, indent=0))
        survivors |= {name for name in found if not found[name]}
        counts = Counter(found.values())
        print(
            f"{module}: {len(found)} mutants, {len(found) - counts['']} killed "
            f"({counts[OUT_OF_TIME]} by the time limit), {counts['']} survived",
            flush=True,
        )
    known = explained(options.modules)
    for name in sorted(survivors - known):
        print(f"not explained: {name}")
    for name in sorted(known - survivors):
        print(f"stale explanation: {name}")
    used = sum(os.times()[:4])
    print(f"{time.monotonic() - start:.0f} s, of which {used:.0f} s on the processor")
    return 0 if survivors == known else 1


if __name__ == "__main__":
    sys.exit(main())
