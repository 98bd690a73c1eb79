"""How far past its limit `prove` or `bound` ends, on problems whose steps are long.

Run it on an idle machine. Each row is one process: a command, timed from its start to its end, or
a call with `timeout=`. The CPU column is what other work on the machine does not distort.
"""

import json
import os
import subprocess
import sys
from time import monotonic

ALLOWED = 0.5
GAMMAS = " + ".join(f"Gamma(x + {k}/7 + 1) - (x + {k}/7)*Gamma(x + {k}/7)" for k in range(1, 200))
TIES = " + ".join(f"Gamma({k}/7 + 1) - {k}/7*Gamma({k}/7)" for k in range(1, 200))
PRODUCT = "*".join(f"(x^3 + {k}*y^2*z - w*x + {k + 1}*z - y*w^2)" for k in range(1, 8))
CUBE = "x=0:1,y=0:1,z=0:1,w=0:1"
LARGE = "(p-y+z)^15*(p+a*y)^8*(p+b*z)^8"
GRADIENT = "(p-y+z)^7*sign(p-a*y)*abs(p+b*y)"
POWER = "(x+y+z+w)^40"
STATES = "r=0:1,s=0:1,d=2:inf,a=0:1,b=0:1"
#: name, command, formula, ranges, gradient
PROBLEMS = [
    ("a long sum of Gamma", "prove", f"{GAMMAS} >= 0", "x=1:2", None),
    ("a tie at 16,384 bits", "prove", f"{TIES} + x >= 0", "x=0:1", None),
    ("a large factorisation", "prove", f"abs({PRODUCT}) >= {PRODUCT}*cos(x - y)", CUBE, None),
    ("a large normal form", "prove", f"{POWER}*sin(x)^2 >= {POWER}*(1 - cos(x)^2)", CUBE, None),
    ("many boxes", "prove", "sin(3000*x^2) + sin(3001*x^3) >= -2 + 1e-12", "x=1:20", None),
    ("a large derivation", "prove", "beta >= 0", STATES, LARGE),
    ("a derivation by cases", "prove", "beta >= -1e9", STATES, GRADIENT),
    ("bounds of Gamma", "bound", GAMMAS, "x=1:2", None),
    ("bounds in four variables", "bound", f"sin({PRODUCT})", CUBE, None),
    ("bounds of a drift", "bound", "beta", STATES, GRADIENT),
]  # fmt: skip
CALL = """
import json, sys, time
from prtheory import certify, symbolic
from prtheory.certify.region import parse_ranges
command, text, on, gradient, limit = json.loads(sys.argv[1])
function = getattr(symbolic, command + "_for") if gradient else getattr(certify, command)
arguments = [gradient, text] if gradient else [text]
wall, cpu = time.monotonic(), time.process_time()
found = function(*arguments, on=parse_ranges([on]), boxes=10**8, timeout=limit).to_data()
print(json.dumps([time.monotonic() - wall, time.process_time() - cpu, found]))
"""
#: A search that finds a proof of 100,001 steps a moment before the limit.
LATE_PROOF = """
import json, sys, time
from prtheory.certify import prove
from prtheory.certify.search.paving import Paving
limit = json.loads(sys.argv[1])
steps = [s for k in range(1, 50001) for s in (("split", "x", f"{k}e-5"), ("enclose",))]
def found_late(paving):
    time.sleep(max(wall + limit - 0.01 - time.monotonic(), 0))
    return [*steps, ("enclose",)]
Paving.steps = found_late
wall, cpu = time.monotonic(), time.process_time()
found = prove("x >= 0", on={"x": (0, 1)}, timeout=limit).to_data()
print(json.dumps([time.monotonic() - wall, time.process_time() - cpu, found]))
"""


def as_command(command: str, text: str, on: str, gradient: str | None, limit: float) -> list:
    options = [
        "--on",
        on,
        f"--timeout={limit}",
        "--json",
        *([f"--gradient={gradient}"] if gradient else []),
    ]
    wall, cpu = monotonic(), sum(os.times()[2:4])
    done = subprocess.run(
        [sys.executable, "-m", "prtheory", command, text, *options], capture_output=True
    )
    return [monotonic() - wall, sum(os.times()[2:4]) - cpu, json.loads(done.stdout)]


def as_call(script: str, argument: object) -> list:
    return json.loads(subprocess.check_output([sys.executable, "-c", script, json.dumps(argument)]))


def overrun(name: str, kind: str, limit: float, wall: float, cpu: float, found: dict) -> float:
    result = found.get("verdict") or f"{found['min']}, {found['max']}"
    if "error" in found:
        result += ", stopped from outside"
    elif found.get("open_boxes"):
        result += ", with open boxes"
    print(f"{name:<26}{kind:<9}{limit:>6g}{wall:>7.2f}{cpu:>7.2f}  {result}", flush=True)
    return wall - limit


def main(limits: list[float]) -> None:
    print(f"{'problem':<26}{'as':<9}{'limit':>6}{'clock':>7}{'CPU':>7}  result")
    late = []
    for limit in limits:
        for name, *problem in PROBLEMS:
            late.append(overrun(name, "command", limit, *as_command(*problem, limit)))
            late.append(overrun(name, "call", limit, *as_call(CALL, [*problem, limit])))
        late.append(overrun("a long proof, found late", "call", limit, *as_call(LATE_PROOF, limit)))
    print(f"The longest overrun is {max(late):.2f} s, and {ALLOWED} s is allowed.")
    sys.exit(max(late) > ALLOWED)


if __name__ == "__main__":
    main([float(each) for each in sys.argv[1:]] or [1, 3])
