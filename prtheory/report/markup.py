"""Markdown as HTML: emphasis, lists, code and formulas. It can hold no link, image or raw HTML."""

from typing import Any

from markdown_it import MarkdownIt
from markupsafe import Markup
from mdit_py_plugins.dollarmath import dollarmath_plugin

from .typeset import mathml


def _formula(renderer: Any, tokens: Any, i: int, options: Any, environment: Any) -> str:
    # As `Markup`, it would escape the HTML that the renderer adds it to.
    return str(mathml(tokens[i].content.strip(), display=tokens[i].type == "math_block"))


_MARKDOWN = MarkdownIt("zero").enable(["emphasis", "list", "backticks", "escape"])
_MARKDOWN.use(dollarmath_plugin, allow_labels=False)
_MARKDOWN.add_render_rule("math_inline", _formula)
_MARKDOWN.add_render_rule("math_block", _formula)


def markdown(text: str, *, inline: bool = False) -> Markup:
    """Paragraphs and lists, or with `inline` part of one paragraph.

    >>> print(markdown("**Let** $x$ be <b>", inline=True))
    <strong>Let</strong> <math><mi>x</mi></math> be &lt;b&gt;
    """
    return Markup(_MARKDOWN.renderInline(text) if inline else _MARKDOWN.render(text))
