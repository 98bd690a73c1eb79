"""Mutation testing of the checker and the confidence bounds. See docs/testing.md.

Each mutant is imported from memory in a forked process, so no source file is ever changed.
"""

import argparse
import gc
import json
import multiprocessing
import os
import resource
import signal
import sys
import time
import tomllib
from collections import Counter
from contextlib import suppress
from importlib import import_module
from importlib.machinery import SourceFileLoader
from importlib.util import spec_from_file_location
from pathlib import Path

import pytest

from tests.mutation.mutants import mutants

ROOT = Path(__file__).parents[2]
SETTINGS = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["tool"]["mutation"]
EXPLANATIONS = Path(__file__).with_name("survivors.toml")
KILLERS = ROOT / "build" / "mutation.json"  #: the test that killed each mutant last time
OUT_OF_TIME = "out of time"


class MutantImporter(SourceFileLoader):
    """Finds and loads one module from the given text."""

    def __init__(self, path, source):
        super().__init__(".".join(Path(path).with_suffix("").parts), str(ROOT / path))
        self.source = source

    def find_spec(self, name, *_):
        return spec_from_file_location(name, self.path, loader=self) if name == self.name else None

    def get_code(self, name):
        return compile(self.source, self.path, "exec")


class FirstFailure:
    """A pytest plugin that runs likely killers first, and ends the process at the first failure."""

    def __init__(self, likely, pipe):
        self.rank, self.pipe = {test: i for i, test in enumerate(likely)}, pipe

    def pytest_collection_modifyitems(self, items):
        items.sort(key=lambda item: self.rank.get(item.nodeid, -1), reverse=True)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(self, item, call):
        if call.excinfo and not call.excinfo.errisinstance(pytest.skip.Exception):
            self.end(item.nodeid)

    def pytest_collectreport(self, report):
        if report.failed:
            self.end(report.nodeid)

    def end(self, killer):
        self.pipe.send(killer)
        os._exit(0)


def run_tests(path, source, likely, pipe):
    resource.setrlimit(resource.RLIMIT_CPU, (SETTINGS["seconds"], SETTINGS["seconds"] + 1))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(ValueError):  # macOS has no such limit.
        resource.setrlimit(resource.RLIMIT_AS, (2**32, 2**32))
    for stream in (sys.stdout, sys.stderr):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    importer, plugin = MutantImporter(path, source), FirstFailure(likely, pipe)
    assert importer.name not in sys.modules
    sys.meta_path.insert(0, importer)
    try:
        import_module(importer.name)
    except Exception:
        plugin.end("import")
    files = SETTINGS["tests"][path]
    options = ["--noconftest", "--assert=plain", "--capture=no", "--tb=no"]
    unused = [f"-pno:{name}" for name in ("cacheprovider", "logging", "warnings", "faulthandler")]
    for file in sorted(files, key=lambda file: not (likely and likely[-1].startswith(file))):
        if pytest.main([*options, *unused, file], [plugin]) != pytest.ExitCode.OK:
            sys.exit(1)
    plugin.end("")


def killer_of(path, source, likely=()):
    """What kills a mutant, or "" if it survives. The last of the `likely` tests runs first."""
    receiver, sender = multiprocessing.Pipe(duplex=False)
    fork = multiprocessing.get_context("fork")
    child = fork.Process(target=run_tests, args=(path, source, likely, sender))
    child.start()
    child.join()
    if receiver.poll():
        return receiver.recv()
    if child.exitcode > 0:
        sys.exit(f"The tests of {path} could not be run.")
    return OUT_OF_TIME if child.exitcode == -signal.SIGXCPU else "crash"


def try_mutants(path, killers, resume):
    """Each mutant's name, with what killed it."""
    source = (ROOT / path).read_text(encoding="utf-8")
    if failed := killer_of(path, source):
        sys.exit(f"The tests fail on {path} as it stands: {failed}")
    likely = []
    for mutant in mutants(Path(path).stem, source):
        last = killers.get(mutant.name)
        first = [*likely, last] if last else likely
        killer = last if resume and last else killer_of(path, mutant.source, first)
        if "::" in killer:
            likely = [*(test for test in likely if test != killer), killer]
        yield mutant.name, killer


def explained(modules):
    groups = tomllib.loads(EXPLANATIONS.read_text(encoding="utf-8")).get("survivors", [])
    names = {name for group in groups if group["why"] for name in group["mutants"]}
    return {name for name in names if not modules or name.split(".")[0] in modules}


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.mutation", description=__doc__)
    paths = {Path(path).stem: path for path in SETTINGS["tests"]}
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
