"""The results of the paper's claims at quick effort, shared by the processes of a test run."""

import os
import pickle
from dataclasses import replace

from prtheory.claims import load_suite, verify


class Results:
    def __init__(self, folder):
        self.folder = folder
        folder.mkdir(exist_ok=True)

    def keep(self, result):
        draft = self.folder / f"{os.getpid()}.draft"
        draft.write_bytes(pickle.dumps(result))
        draft.replace(self._file(result.id))

    def run(self):
        """The whole record. Claims that no test has checked yet are checked now."""
        suite = load_suite("paper")
        missing = [claim.id for claim in suite.claims if not self._file(claim.id).exists()]
        rest = verify(suite, *(missing or ["cited.taylor"]), effort="quick", jobs=1)
        for result in rest.claims:
            self.keep(result)
        claims = [
            replace(pickle.loads(self._file(claim.id).read_bytes()), section=section.title)
            for section in suite.sections
            for claim in section.claims
        ]
        return replace(rest, patterns=[], claims=claims)

    def _file(self, id):
        return self.folder / f"{id}.pickle"
