"""The mutants of a source file: by Cosmic Ray's operators, and by two more in its terms."""

import copy
import re
import warnings
from collections import Counter
from dataclasses import dataclass

from cosmic_ray.ast import ast_nodes, get_ast
from cosmic_ray.operators.operator import Example, Operator
from cosmic_ray.operators.provider import OperatorProvider
from parso.tree import Leaf

#: Cosmic Ray can put any operator for any other. These are the slips that a person might make.
CHOSEN = [
    *(
        f"ReplaceBinaryOperator_{change}"
        for change in (
            *("Add_Sub", "Sub_Add", "Mul_Div", "Div_Mul", "FloorDiv_Mul", "Mod_FloorDiv"),
            *("Pow_Mul", "BitOr_BitAnd", "BitAnd_BitOr"),
        )
    ),
    *(
        f"ReplaceComparisonOperator_{change}"
        for change in (
            *("Eq_NotEq", "NotEq_Eq", "Is_IsNot", "IsNot_Is"),
            *("Lt_LtE", "LtE_Lt", "Gt_GtE", "GtE_Gt", "Lt_Gt", "Gt_Lt", "LtE_GtE", "GtE_LtE"),
        )
    ),
    *("ReplaceUnaryOperator_Delete_USub", "ReplaceUnaryOperator_Delete_Not", "AddNot"),
    *("ReplaceTrueWithFalse", "ReplaceFalseWithTrue", "ReplaceAndWithOr", "ReplaceOrWithAnd"),
    *("ReplaceBreakWithContinue", "ReplaceContinueWithBreak", "ExceptionReplacer"),
    *("NumberReplacer", "ZeroIterationForLoop"),
]


class SwapOpposites(Operator):
    """Takes the other end of an interval, or rounds the other way."""

    PAIRS = (
        *(("low", "high"), ("lower", "upper"), ("_below", "_above")),
        *(("min", "max"), ("floor", "ceil"), ("all", "any")),
    )

    def _opposite(self, node):
        return next(
            (b if node.value == a else a for a, b in self.PAIRS if node.value in (a, b)), ""
        )

    def mutation_positions(self, node):
        if node.type == "name" and self._opposite(node) and not node.is_definition():
            yield node.start_pos, node.end_pos

    def mutate(self, node, index):
        node.value = self._opposite(node)
        return node

    @classmethod
    def examples(cls):
        return (Example("x.low", "x.high"),)


class DropPart(Operator):
    """Drops a check, a side of `and` or `or`, an item such as a subgoal, or a last argument."""

    def _variants(self, node):
        """The node's text, less each part that can be dropped."""
        parts = [part.get_code() for part in getattr(node, "children", [])]
        if node.type == "simple_stmt" and self._is_check_or_update(node.children[0]):
            return ["pass\n"]
        if node.type in ("and_test", "or_test"):
            dropped = range(0, len(parts), 2)
        elif node.type in ("testlist_comp", "arglist") and parts[1] == ",":
            dropped = [i for i in range(0, len(parts), 2) if self._is_optional(node, i)]
        else:
            return []
        # A tuple of one item needs its comma.
        end = "," if node.type == "testlist_comp" and len(parts) == 3 else ""
        kept = (parts[: i - 1] + parts[i + 1 :] if i else parts[2:] for i in dropped)
        return ["".join(rest).lstrip() + end for rest in kept]

    def _is_check_or_update(self, statement):
        if statement.type == "expr_stmt":
            return statement.children[1] in ("+=", "*=", "%=", "&=", "|=")
        return statement.type in ("atom_expr", "raise_stmt")

    def _is_optional(self, node, i):
        item = node.children[i]
        is_last = i >= len(node.children) - 2
        return node.type == "testlist_comp" or is_last or item.get_first_leaf() == "*"

    def mutation_positions(self, node):
        for _ in self._variants(node):
            yield node.start_pos, node.end_pos

    def mutate(self, node, index):
        prefix = node.get_first_leaf().prefix
        return Leaf(self._variants(node)[index], node.start_pos, prefix)

    @classmethod
    def examples(cls):
        return (Example("[a, b]", "[b,]"), Example("a and b", "a", occurrence=1))


OPERATORS = [*(OperatorProvider()[name]() for name in CHOSEN), SwapOpposites(), DropPart()]

_TOKEN = re.compile(r"\s*(?:\w+|[<>=!]=|\*\*|//|\S)")


@dataclass(frozen=True)
class Mutant:
    #: The module, the function and the change in its context. It holds no line number.
    name: str
    source: str
    #: The qualified name of the outermost function whose body holds the change, if there is one.
    function: str


def mutants(module, source):
    """Every mutant that compiles, outside annotations and the sizes of caches."""
    starts = [0, *(match.end() for match in re.finditer("\n", source))]
    seen, names = {source}, Counter()
    for node in ast_nodes(get_ast(source)):
        for operator in OPERATORS:
            for index, _ in enumerate(operator.mutation_positions(node)):
                if _is_inert(node):
                    continue
                line, column = node.end_pos
                end = starts[line - 1] + column
                clone = copy.deepcopy(node, {id(node.parent): node.parent})
                new = operator.mutate(clone, index).get_code()
                changed = source[: end - len(node.get_code())] + new + source[end:]
                if changed not in seen and _compiles(changed):
                    seen.add(changed)
                    name = f"{module}.{_function(node)}: {_change(source, changed)}"
                    names[name] += 1
                    name = name if names[name] == 1 else f"{name} #{names[name]}"
                    yield Mutant(name, changed, _outermost_function(node))


def _compiles(source):
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(source, "mutant", "exec")
    except SyntaxError:
        return False
    return True


def _is_inert(node):
    while node.parent:
        before = node.get_previous_sibling()
        annotated = before == ":" and node.parent.type in ("annassign", "tfpdef")
        if annotated or before == "->" or node.type in ("decorator", "import_from"):
            return True
        node = node.parent
    return False


def _function(node):
    function = node.search_ancestor("funcdef")
    return function.name.value if function else "top"


def _outermost_function(node):
    scopes = []  # from the outside in
    while node.parent:
        if node.parent.type in ("funcdef", "classdef") and node is node.parent.children[-1]:
            scopes.insert(0, node.parent)
        node = node.parent
    for depth, scope in enumerate(scopes, 1):
        if scope.type == "funcdef":
            return ".".join(each.name.value for each in scopes[:depth])
    return ""


def _change(source, changed, context=5):
    """The change between a few tokens on each side, as in `range(64, ⟦16385 → 16386⟧ ), "the`."""
    start = source.rfind("\n", 0, _shared(source, changed)) + 1
    shared = _shared(source[start:][::-1], changed[start:][::-1])
    rest = len(source) - source.index("\n", len(source) - max(shared, 1))
    old, new = (_TOKEN.findall(text[start:-rest]) for text in (source, changed))
    left = _shared(_bare(old), _bare(new))
    right = _shared(_bare(old[left:])[::-1], _bare(new[left:])[::-1])
    before, after = old[:left][-context:], old[len(old) - right :][:context]
    was, becomes = (_text(tokens[left : len(tokens) - right]) for tokens in (old, new))
    return f"{_text(before)} ⟦{was} → {becomes}⟧ {_text(after)}".strip()


def _shared(a, b):
    """The length of the start that two sequences share."""
    pairs = enumerate(zip(a, b, strict=False))
    return next((i for i, (x, y) in pairs if x != y), min(len(a), len(b)))


def _bare(tokens):
    return [token.strip() for token in tokens]


def _text(tokens):
    return " ".join("".join(tokens).split())
