"""Anyone's text, made safe for a terminal."""

import re

# Control codes but the tab and the newline, and the marks that reverse the order of text.
_CODES = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def plain(text: str) -> str:
    r"""The text with each code that a terminal would obey spelled out, as in `\x1b`."""
    return _CODES.sub(lambda code: code[0].encode("unicode_escape").decode(), text)
