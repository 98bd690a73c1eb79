"""The table of constants as a LaTeX document."""

import re

from ..claims.running.record import Result, Run
from ..formula import latex_text
from .verdicts import only_at_cases


def constants_latex(run: Run) -> str:
    """A document that pdflatex compiles. Its table can be pasted into another."""

    def words(text: str) -> str:
        """pdflatex's default fonts stop at Latin-1, so other characters go by their code."""
        spelled = re.sub(r"[^ -~§À-ÏÑ-ÖØ-Ýß-ïñ-öø-ý]", lambda c: f"[U+{ord(c[0]):04X}]", text)
        return re.sub("[<>|]", lambda c: f"${c[0]}$", latex_text(spelled))

    def verdict(claim: Result) -> str:
        return "proved at listed cases" if only_at_cases(claim) else claim.verdict

    rows = [
        rf"{words(claim.id)} & {words(claim.source)} & ${constant.name_latex}$ & "
        rf"${constant.value_latex}$ & {words(verdict(claim))} \\"
        for claim in run.claims
        for constant in claim.constants
    ]
    return "\n".join(
        [
            r"\documentclass{article}",
            r"\usepackage[margin=2cm]{geometry}",
            r"\usepackage{amsmath,amssymb,longtable}",
            r"\begin{document}",
            r"\renewcommand{\arraystretch}{1.3}",
            r"\begin{longtable}{lllll}",
            r"Claim & Source & Constant & Value & Verdict \\ \hline \endhead",
            *rows,
            r"\end{longtable}",
            r"\end{document}",
            "",
        ]
    )
