"""Arithmetic on many numbers at once, as LLVM vector instructions.

`Lanes` stand for a number in each lane of a vector, or for one number that all lanes share.
Python's operators on them emit instructions, so machine code is written as ordinary formulas.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import reduce
from typing import Any

import numpy as np
from llvmlite import ir
from numpy.typing import NDArray

REAL, WORD, FLAG = ir.DoubleType(), ir.IntType(64), ir.IntType(1)


def _type(kind: Any, width: int) -> Any:
    return kind if width == 1 else ir.VectorType(kind, width)


def _operator(real: str, word: str, *, swapped: bool = False) -> Callable[[Lanes, Any], Lanes]:
    def apply(self: Lanes, other: Any) -> Lanes:
        a, b = self.aligned(other)
        instruction = getattr(self.builder, real if self.kind == REAL else word)
        return self.made(instruction(b, a) if swapped else instruction(a, b))

    return apply


def _comparison(op: str) -> Callable[[Lanes, Any], Lanes]:
    return lambda self, other: self.made(self.builder.fcmp_ordered(op, *self.aligned(other)))


class Lanes:
    """Doubles, unsigned 64-bit words or flags. A comparison with nan is false."""

    def __init__(self, builder: Any, code: Any) -> None:
        self.builder, self.code = builder, code
        shared = not isinstance(code.type, ir.VectorType)
        self.kind = code.type if shared else code.type.element
        self.width: int = 1 if shared else code.type.count

    __add__ = __radd__ = _operator("fadd", "add")
    __mul__ = __rmul__ = _operator("fmul", "mul")
    __sub__, __rsub__ = _operator("fsub", "sub"), _operator("fsub", "sub", swapped=True)
    __truediv__, __rtruediv__ = _operator("fdiv", ""), _operator("fdiv", "", swapped=True)
    __and__, __or__, __xor__ = _operator("", "and_"), _operator("", "or_"), _operator("", "xor")
    __floordiv__ = _operator("", "udiv")
    __lshift__, __rshift__ = _operator("", "shl"), _operator("", "lshr")
    __lt__, __le__, __gt__, __ge__ = map(_comparison, ("<", "<=", ">", ">="))

    def __neg__(self) -> Lanes:
        return self.made(self.builder.fneg(self.code))

    def __invert__(self) -> Lanes:
        return self ^ -1 if self.kind == WORD else self ^ 1

    def __abs__(self) -> Lanes:
        return self.instruction("fabs")

    def made(self, code: Any) -> Lanes:
        return Lanes(self.builder, code)

    def like(self, other: Lanes | float) -> Lanes:
        """`other` as a value of this kind."""
        return other if isinstance(other, Lanes) else self.made(ir.Constant(self.kind, other))

    def spread(self, width: int) -> Lanes:
        """This value in every lane."""
        if self.width == width:
            return self
        blank = ir.Constant(ir.VectorType(self.kind, width), ir.Undefined)
        first = self.builder.insert_element(blank, self.code, WORD(0))
        zeros = ir.Constant(ir.VectorType(ir.IntType(32), width), None)
        return self.made(self.builder.shuffle_vector(first, blank, zeros))

    def aligned(self, *others: Lanes | float) -> list[Any]:
        """The operands of one instruction: all shared, or all in lanes."""
        values = [self, *map(self.like, others)]
        width = max(value.width for value in values)
        return [value.spread(width).code for value in values]

    def bits_as(self, kind: Any) -> Lanes:
        return self.made(self.builder.bitcast(self.code, _type(kind, self.width)))

    def whole(self) -> Lanes:
        """A whole number as a word."""
        if self.kind == WORD:
            return self
        return self.made(self.builder.fptosi(self.code, _type(WORD, self.width)))

    def instruction(self, name: str, *others: Lanes | float) -> Lanes:
        """One of LLVM's floating-point intrinsics."""
        operands = self.aligned(*others)
        suffix = "f64" if operands[0].type == REAL else f"v{operands[0].type.count}f64"
        return self.made(self._call(f"llvm.{name}.{suffix}", operands))

    def library(self, name: str, *others: Lanes | float) -> Lanes:
        """A function of the C library, called for one lane after another."""
        operands = self.aligned(*others)
        result = operands[0]
        if result.type == REAL:
            return self.made(self._call(name, operands))
        for lane in map(WORD, range(result.type.count)):
            found = self._call(name, [self.builder.extract_element(x, lane) for x in operands])
            result = self.builder.insert_element(result, found, lane)
        return self.made(result)

    def _call(self, name: str, operands: Sequence[Any]) -> Any:
        signature = ir.FunctionType(operands[0].type, [x.type for x in operands])
        module = self.builder.module
        function = module.globals.get(name) or ir.Function(module, signature, name)
        return self.builder.call(function, operands)

    def choose(self, yes: Lanes | float, no: Lanes | float) -> Lanes:
        """`yes` where this flag is set, and `no` elsewhere. Plain numbers are doubles."""
        a, b = (x if isinstance(x, Lanes) else self.made(REAL(x)) for x in (yes, no))
        return self.made(self.builder.select(*self.aligned(a, b)))

    def is_zero(self) -> Lanes:
        """For a word."""
        return self.made(self.builder.icmp_unsigned("==", *self.aligned(0)))

    def packed(self) -> Lanes:
        """These flags as the bits of one shared word."""
        return self.made(
            self.builder.zext(self.builder.bitcast(self.code, ir.IntType(self.width)), WORD)
        )

    def anywhere(self) -> Lanes:
        """Whether this flag is set in some lane."""
        return ~self.packed().is_zero()

    def lane(self, index: Lanes) -> Lanes:
        """The value in one lane, as a shared one."""
        if self.width == 1:
            return self
        return self.made(self.builder.extract_element(self.code, index.code))

    def picked(self, lanes: range, more: Lanes | None = None) -> Lanes:
        """These lanes, where those of `more` are numbered after our own."""
        places = ir.VectorType(ir.IntType(32), len(lanes))(list(lanes))
        return self.made(self.builder.shuffle_vector(self.code, (more or self).code, places))

    def total(self) -> Lanes:
        """The sum over the lanes, by halves."""
        if self.width == 2:
            first, second = (self.builder.extract_element(self.code, WORD(i)) for i in (0, 1))
            return self.made(first) + self.made(second)
        half = self.width // 2
        return (self.picked(range(half)) + self.picked(range(half, self.width))).total()


Named = Mapping[str, Lanes]
Move = Callable[[Named], Named]  #: from the values of some names to their next ones


def fma(x: Lanes, y: Lanes | float, z: Lanes | float) -> Lanes:
    """x·y + z, in one instruction where the processor has it."""
    return x.instruction("fmuladd", y, z)


def excess(x: Lanes, y: Lanes, product: Lanes) -> Lanes:
    """x·y − product, with a single rounding on every processor."""
    return x.instruction("fma", y, -product)


def sum_of_squares(terms: Iterable[Lanes]) -> Lanes:
    first, *others = terms
    return reduce(lambda total, x: fma(x, x, total), others, first * first)


def sqrt(x: Lanes) -> Lanes:
    return x.instruction("sqrt")


def _on_stack(builder: Any, kind: Any, count: int | None = None) -> Any:
    """Room that is set aside once, on entry to the function."""
    with builder.goto_entry_block():
        return builder.alloca(kind, count)


class Variable:
    """A value that a loop changes."""

    def __init__(self, start: Lanes) -> None:
        self._builder = start.builder
        self._slot = _on_stack(start.builder, start.code.type)
        self.set(start)

    def get(self) -> Lanes:
        return Lanes(self._builder, self._builder.load(self._slot))

    def set(self, value: Lanes) -> None:
        self._builder.store(value.code, self._slot)


@contextmanager
def loop(builder: Any) -> Iterator[Callable[[Lanes], None]]:
    """Repeat the body. It is given a function that leaves the loop unless a shared flag is set."""
    top, end = builder.append_basic_block(), builder.append_basic_block()

    def go_on_if(flag: Lanes) -> None:
        rest = builder.append_basic_block()
        builder.cbranch(flag.code, rest, end)
        builder.position_at_end(rest)

    builder.branch(top)
    builder.position_at_end(top)
    yield go_on_if
    builder.branch(top)
    builder.position_at_end(end)


@contextmanager
def when(flag: Lanes, likely: bool | None = None) -> Iterator[None]:
    """Do the body only if a shared flag is set."""
    with flag.builder.if_then(flag.code, likely):
        yield


@contextmanager
def each_set(flag: Lanes) -> Iterator[Lanes]:
    """Do the body for each lane where a rare flag is set. It is given the lane's number."""
    with when(flag.anywhere(), likely=False):
        waiting = Variable(flag.packed())
        with loop(flag.builder) as go_on_if:
            bits = waiting.get()
            yield flag.made(flag.builder.cttz(bits.code, FLAG(1)))
            waiting.set(bits & (bits - 1))
            go_on_if(~waiting.get().is_zero())


@contextmanager
def counting(count: Lanes) -> Iterator[Lanes]:
    """Repeat the body a shared number of times. It is given the word 0, 1, and so on."""
    end, index = count.whole(), Variable(count.made(WORD(0)))
    with loop(count.builder) as go_on_if:
        go_on_if(count.made(count.builder.icmp_signed("<", index.get().code, end.code)))
        yield index.get()
        index.set(index.get() + 1)


def pairs_at(table: NDArray[np.float64], indices: Sequence[Lanes]) -> tuple[Lanes, Lanes]:
    """A lane for each index, with the entry there, and with the next. The table must live on."""
    builder, width = indices[0].builder, len(indices)
    entries = Block(builder, builder.inttoptr(WORD(table.ctypes.data), REAL.as_pointer()), 1)
    if width == 1:
        return entries.part(indices[0])[0], entries.part(indices[0])[1]
    parts = [entries.part(index, 2)[0] for index in indices]
    while len(parts) > 1:
        parts = [
            a.picked(range(2 * a.width), b) for a, b in zip(parts[::2], parts[1::2], strict=True)
        ]
    return parts[0].picked(range(0, 2 * width, 2)), parts[0].picked(range(1, 2 * width, 2))


class Block:
    """Rows of `width` numbers in memory, one after another. A row of one number is shared."""

    def __init__(self, builder: Any, address: Any, width: int) -> None:
        self.builder, self._address, self.width = builder, address, width

    def __getitem__(self, row: int) -> Lanes:
        return Lanes(self.builder, self.builder.load(self._pointer(row), align=8))

    def __setitem__(self, row: int, value: Lanes) -> None:
        code = value.spread(self.width).bits_as(REAL).code
        self.builder.store(code, self._pointer(row), align=8)

    def part(self, start: int | Lanes, width: int | None = None) -> Block:
        """The memory from a row on, as rows of another width if one is given."""
        row = start.whole().code if isinstance(start, Lanes) else WORD(start)
        offset = self.builder.mul(row, WORD(self.width))
        return Block(self.builder, self.builder.gep(self._address, [offset]), width or self.width)

    def scratch(self, rows: int) -> Block:
        """New memory with rows of this width. It starts on a cache line."""
        room = _on_stack(self.builder, REAL, rows * self.width)
        room.align = 64
        return Block(self.builder, room, self.width)

    def filled(self, number: float) -> Lanes:
        """A number in each lane of a row."""
        return Lanes(self.builder, REAL(number)).spread(self.width)

    def _pointer(self, row: int) -> Any:
        address = self.builder.gep(self._address, [WORD(row * self.width)])
        return self.builder.bitcast(address, _type(REAL, self.width).as_pointer())
