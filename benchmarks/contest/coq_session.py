"""One Coq process with CoqInterval loaded, which times scripts."""

import re
import subprocess
from math import ceil
from pathlib import Path
from tempfile import TemporaryDirectory

PRELUDE = "From Coq Require Import Reals. From Interval Require Import Tactic. Open Scope R_scope."
END = "end_of_answer"
TIME = re.compile(r"Finished transaction in .*\(([\d.]+)u,([\d.]+)s\) \(successful\)")


class CoqError(Exception):
    """Coq rejects a script."""


class Session:
    def __enter__(self) -> "Session":
        self.process = subprocess.Popen(
            ["coqtop", "-q"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        self.folder = TemporaryDirectory()
        self.has_interval = "Error" not in self._answer(PRELUDE)
        return self

    def __exit__(self, *error: object) -> None:
        self.process.kill()
        self.process.communicate()
        self.folder.cleanup()

    def seconds(self, script: str, limit: float) -> float:
        """The processor time of a script, which Coq cuts to whole milliseconds."""
        path = Path(self.folder.name, "script.v")
        path.write_text(script)
        answer = self._answer(f'Time Timeout {max(1, ceil(limit))} Load "{path}".')
        if "Timeout!" in answer:
            raise TimeoutError
        time = TIME.search(answer)
        if time is None:
            raise CoqError(answer)
        return float(time[1]) + float(time[2])

    def _answer(self, commands: str) -> str:
        """What Coq prints. `Locate` answers with the name that it is given, which marks the end."""
        self.process.stdin.write(f"{commands}\nLocate {END}.\n")
        self.process.stdin.flush()
        lines = []
        for line in self.process.stdout:
            if END in line:
                return "".join(lines)
            lines.append(line)
        raise EOFError(f"Coq has ended: {''.join(lines)}")
