"""Runs a module's tests on one of its mutants, in a forked process. No source file is changed."""

import gc
import multiprocessing
import os
import resource
import signal
import sys
import tomllib
from contextlib import contextmanager, suppress
from importlib import import_module
from importlib.machinery import SourceFileLoader
from importlib.util import spec_from_file_location
from itertools import pairwise
from pathlib import Path
from types import CodeType, FunctionType

import pytest

ROOT = Path(__file__).parents[2]
SETTINGS = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["tool"]["mutation"]
OUT_OF_TIME = "out of time"
OPTIONS = [
    *("--noconftest", "--assert=plain", "--capture=no", "--tb=no"),
    *(f"-pno:{name}" for name in ("cacheprovider", "logging", "warnings", "faulthandler")),
]
FORK = multiprocessing.get_context("fork")


def module_of(path):
    return ".".join(Path(path).with_suffix("").parts).removesuffix(".__init__")


class MutantImporter(SourceFileLoader):
    """Finds and loads one module from the given text."""

    def __init__(self, path, source):
        super().__init__(module_of(path), str(ROOT / path))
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


def _start_afresh(path):
    """Silences this process, and sees to it that the module is still to be imported."""
    for stream in (sys.stdout, sys.stderr):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    if module_of(path) in sys.modules:  # It was preloaded, and other modules hold parts of it.
        for name in [name for name in sys.modules if name.partition(".")[0] == "prtheory"]:
            del sys.modules[name]


def _outcome(trial, likely):
    """What kills the mutant in `trial`, or "" if it survives. The last of `likely` runs first."""
    receiver, sender = multiprocessing.Pipe(duplex=False)

    def limited():
        resource.setrlimit(resource.RLIMIT_CPU, (SETTINGS["seconds"], SETTINGS["seconds"] + 1))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with suppress(ValueError):  # macOS has no such limit.
            resource.setrlimit(resource.RLIMIT_AS, (2**32, 2**32))
        trial(plugin := FirstFailure(likely, sender))
        plugin.end("")

    child = FORK.Process(target=limited)
    child.start()
    child.join()
    if receiver.poll():
        return receiver.recv()
    if child.exitcode > 0:
        sys.exit("The tests could not be run.")
    return OUT_OF_TIME if child.exitcode == -signal.SIGXCPU else "crash"


def killer_on_import(path, source, likely=()):
    """Imports the module from the text, and then collects and runs its tests."""

    def trial(plugin):
        _start_afresh(path)
        sys.meta_path.insert(0, MutantImporter(path, source))
        try:
            import_module(module_of(path))
        except Exception:
            plugin.end("import")
        files = SETTINGS["tests"][path]
        for file in sorted(files, key=lambda file: not (likely and likely[-1].startswith(file))):
            if pytest.main([*OPTIONS, file], [plugin]) != pytest.ExitCode.OK:
                sys.exit(1)

    return _outcome(trial, likely)


class Collected:
    """A pytest plugin that collects the tests once, and then tries each mutant that it is sent.

    That gives a function the mutant's code, which is the same as importing the mutant if nothing
    has called the function yet. For any other mutant the answer is None.
    """

    def __init__(self, path, pipe):
        self.path, self.file, self.pipe, self.called = path, str(ROOT / path), pipe, set()

    def serve(self):
        _start_afresh(self.path)
        sys.setprofile(self._note_call)
        pytest.main([*OPTIONS, *SETTINGS["tests"][self.path]], [self])

    def _note_call(self, frame, *_):
        if frame.f_code.co_filename == self.file:
            self.called.add(frame.f_code.co_qualname)

    def pytest_runtestloop(self, session):
        sys.setprofile(None)
        self.tests = session.items
        self.functions = [
            each
            for each in gc.get_objects()
            if type(each) is FunctionType and each.__code__.co_filename == self.file
        ]
        gc.freeze()
        while request := self.pipe.recv():
            self.pipe.send(self._killer(*request))
        return True

    def _killer(self, mutant, likely):
        named = [each for each in self.functions if each.__code__.co_qualname == mutant.function]
        if len(named) != 1 or mutant.function in self.called:
            return None
        [function], codes = named, _codes_in(compile(mutant.source, self.file, "exec"))
        [code] = [each for each in codes if each.co_qualname == mutant.function]
        if code.co_freevars != function.__code__.co_freevars:  # as when `super()` is dropped
            return None

        def trial(plugin):
            function.__code__ = code
            plugin.pytest_collection_modifyitems(self.tests)
            self.tests[0].config.pluginmanager.register(plugin)
            for test, following in pairwise([*self.tests, None]):
                test.config.hook.pytest_runtest_protocol(item=test, nextitem=following)

        return _outcome(trial, likely)


def _codes_in(code):
    for each in code.co_consts:
        if isinstance(each, CodeType):
            yield each
            yield from _codes_in(each)


@contextmanager
def trials(path):
    """A function that tells what kills a mutant of the module, given the likely killers."""
    mine, theirs = multiprocessing.Pipe()
    server = FORK.Process(target=Collected(path, theirs).serve)
    server.start()
    theirs.close()

    def killer_of(mutant, likely):
        mine.send((mutant, likely))
        killer = mine.recv()
        return killer_on_import(path, mutant.source, likely) if killer is None else killer

    try:
        yield killer_of
    finally:
        mine.send(None)
        server.join()
