"""Arithmetic on many runs at once, as LLVM vector instructions that numba compiles.

A `Value` stands for a number in each of `WIDTH` lanes, or for one number that all lanes share.
Python's operators on it emit instructions, so a kernel is written as ordinary formulas. No lane
ever reads another's numbers: a run's result does not depend on its neighbours.
"""

from __future__ import annotations

import ctypes
import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

#: Several registers' worth of lanes, so that the processor overlaps their long dependency chains.
WIDTH = 32
REAL, WORD, FLAG = ir.DoubleType(), ir.IntType(64), ir.IntType(1)


def _operator(real: str, word: str, *, swapped: bool = False) -> Callable[[Value, Any], Value]:
    def apply(self: Value, other: Any) -> Value:
        operands = self.aligned(other)[:: -1 if swapped else 1]
        return self.made(getattr(self.builder, real if self.kind == REAL else word)(*operands))

    return apply


def _comparison(op: str) -> Callable[[Value, Any], Value]:
    return lambda self, other: self.made(self.builder.fcmp_ordered(op, *self.aligned(other)))


class Value:
    """Doubles, unsigned 64-bit words or flags. A comparison with nan is false."""

    def __init__(self, builder: Any, code: Any) -> None:
        self.builder, self.code = builder, code
        self.shared = not isinstance(code.type, ir.VectorType)
        self.kind = code.type if self.shared else code.type.element

    __add__ = __radd__ = _operator("fadd", "add")
    __mul__ = __rmul__ = _operator("fmul", "mul")
    __sub__, __rsub__ = _operator("fsub", "sub"), _operator("fsub", "sub", swapped=True)
    __truediv__, __rtruediv__ = _operator("fdiv", ""), _operator("fdiv", "", swapped=True)
    __and__, __or__, __xor__ = _operator("", "and_"), _operator("", "or_"), _operator("", "xor")
    __lshift__, __rshift__ = _operator("", "shl"), _operator("", "lshr")
    __lt__, __le__, __gt__, __ge__ = map(_comparison, ("<", "<=", ">", ">="))

    def __neg__(self) -> Value:
        return self.made(self.builder.fneg(self.code))

    def __invert__(self) -> Value:
        return self ^ -1 if self.kind == WORD else self ^ 1

    def __abs__(self) -> Value:
        return self.instruction("fabs")

    def made(self, code: Any) -> Value:
        return Value(self.builder, code)

    def like(self, other: Value | float) -> Value:
        """`other` as a value of this kind."""
        return other if isinstance(other, Value) else self.made(ir.Constant(self.kind, other))

    def spread(self) -> Value:
        """This value in every lane."""
        if not self.shared:
            return self
        blank = ir.Constant(ir.VectorType(self.kind, WIDTH), ir.Undefined)
        first = self.builder.insert_element(blank, self.code, WORD(0))
        zeros = ir.Constant(ir.VectorType(ir.IntType(32), WIDTH), None)
        return self.made(self.builder.shuffle_vector(first, blank, zeros))

    def aligned(self, *others: Value | float) -> list[Any]:
        """The operands of one instruction: all shared, or all in lanes."""
        values = [self, *map(self.like, others)]
        shared = all(value.shared for value in values)
        return [(value if shared else value.spread()).code for value in values]

    def bits_as(self, kind: Any) -> Value:
        target = kind if self.shared else ir.VectorType(kind, WIDTH)
        return self.made(self.builder.bitcast(self.code, target))

    def instruction(self, name: str, *others: Value | float) -> Value:
        """One of LLVM's floating-point intrinsics."""
        operands = self.aligned(*others)
        suffix = "f64" if operands[0].type == REAL else f"v{WIDTH}f64"
        return self.made(self._call(f"llvm.{name}.{suffix}", operands))

    def library(self, name: str, *others: Value | float) -> Value:
        """A function of the C library, called for one lane after another."""
        operands = self.aligned(*others)
        result = operands[0]
        if result.type == REAL:
            return self.made(self._call(name, operands))
        for lane in map(WORD, range(WIDTH)):
            found = self._call(name, [self.builder.extract_element(x, lane) for x in operands])
            result = self.builder.insert_element(result, found, lane)
        return self.made(result)

    def _call(self, name: str, operands: Sequence[Any]) -> Any:
        signature = ir.FunctionType(operands[0].type, [x.type for x in operands])
        function = cgutils.get_or_insert_function(self.builder.module, signature, name)
        return self.builder.call(function, operands)

    def choose(self, yes: Value | float, no: Value | float) -> Value:
        """`yes` where this flag is set, and `no` elsewhere. Plain numbers are doubles."""
        a, b = (x if isinstance(x, Value) else self.made(REAL(x)) for x in (yes, no))
        return self.made(self.builder.select(*self.aligned(a, b)))

    def anywhere(self) -> Value:
        """Whether this flag is set in some lane."""
        bits = self.builder.bitcast(self.spread().code, ir.IntType(WIDTH))
        return self.made(self.builder.icmp_unsigned("!=", bits, bits.type(0)))


def fma(x: Value, y: Value | float, z: Value | float) -> Value:
    """x·y + z, in one instruction where the processor has it."""
    return x.instruction("fmuladd", y, z)


def excess(x: Value, y: Value, product: Value) -> Value:
    """x·y − product, with a single rounding on every processor."""
    return x.instruction("fma", y, -product)


def sqrt(x: Value) -> Value:
    return x.instruction("sqrt")


def _power(x: Value, exponent: Value | float) -> Value:
    if isinstance(exponent, Value):
        return x.library("pow", exponent)
    if exponent < 0:
        return 1.0 / _power(x, -exponent)
    if exponent < 2:
        return x if exponent else x.like(1.0)
    root = _power(x, exponent // 2)
    return root * root * x if exponent % 2 else root * root


def _from_library(name: str) -> Callable[[Value], Value]:
    return lambda x: x.library(name)


_LIBRARY = "exp log sin cos tan asin acos atan sinh cosh tanh erf erfc"

#: For `formula.numeric.function_of`, on trees whose only numbers are whole exponents. As in NumPy,
#: min and max pass on a nan.
ARITHMETIC: dict[str, Callable[..., Any]] = {
    **{name: _from_library(name) for name in _LIBRARY.split()},
    "Gamma": _from_library("tgamma"),
    "add": Value.__add__,
    "sub": Value.__sub__,
    "mul": Value.__mul__,
    "div": Value.__truediv__,
    "neg": Value.__neg__,
    "pow": _power,
    "abs": abs,
    "sqrt": sqrt,
    "sign": lambda x: (x >= 0.0).choose(1.0, -1.0),
    "min": lambda x, y: (x <= y).choose(x, (y <= x).choose(y, math.nan)),
    "max": lambda x, y: (x >= y).choose(x, (y >= x).choose(y, math.nan)),
    "num": int,
    "var": lambda x: x,
}


class Variable:
    """A value that a loop changes."""

    def __init__(self, start: Value) -> None:
        self._builder = start.builder
        self._slot = cgutils.alloca_once(start.builder, start.code.type)
        self.set(start)

    def get(self) -> Value:
        return Value(self._builder, self._builder.load(self._slot))

    def set(self, value: Value) -> None:
        self._builder.store(value.code, self._slot)


@contextmanager
def loop(builder: Any) -> Iterator[Callable[[Value], None]]:
    """Repeat the body. It is given a function that leaves the loop unless a shared flag is set."""
    top, end = builder.append_basic_block(), builder.append_basic_block()

    def go_on_if(flag: Value) -> None:
        rest = builder.append_basic_block()
        builder.cbranch(flag.code, rest, end)
        builder.position_at_end(rest)

    builder.branch(top)
    builder.position_at_end(top)
    yield go_on_if
    builder.branch(top)
    builder.position_at_end(end)


class Block:
    """`WIDTH` columns of an array with one column for each run, and the numbers that all share."""

    def __init__(self, builder: Any, data: Any, columns: Any, first: Any, numbers: Any) -> None:
        self.builder = builder
        self._data, self._columns, self._first, self._numbers = data, columns, first, numbers

    def __getitem__(self, row: int) -> Value:
        return Value(self.builder, self.builder.load(self._address(row), align=8))

    def __setitem__(self, row: int, value: Value) -> None:
        self.builder.store(value.spread().bits_as(REAL).code, self._address(row), align=8)

    def number(self, index: int | Value) -> Value:
        """One of the shared numbers. An index that is a value is a whole, shared double."""
        at = self.builder.fptosi(index.code, WORD) if isinstance(index, Value) else WORD(index)
        return Value(self.builder, self.builder.load(self.builder.gep(self._numbers, [at])))

    def _address(self, row: int) -> Any:
        offset = self.builder.add(self.builder.mul(self._columns, WORD(row)), self._first)
        lanes = ir.VectorType(REAL, WIDTH).as_pointer()
        return self.builder.bitcast(self.builder.gep(self._data, [offset]), lanes)


class Kernel:
    """Machine code that does to every block of columns what `emit` does to one.

    It runs without the interpreter's lock, so threads can share it.
    """

    def __init__(self, emit: Callable[[Block], None]) -> None:
        pointer = numba.types.CPointer(numba.float64)
        signature = numba.void(pointer, numba.int64, pointer)

        def generate(context: Any, builder: Any, _: Any, arguments: Sequence[Any]) -> None:
            data, columns, numbers = arguments
            with cgutils.for_range_slice(builder, WORD(0), columns, WORD(WIDTH)) as (first, _):
                emit(Block(builder, data, columns, first, numbers))

        body = intrinsic(lambda typing, data, columns, numbers: (signature, generate))
        self._code = numba.cfunc(signature)(lambda data, n, numbers: body(data, n, numbers))

    def __call__(self, data: NDArray[np.float64], numbers: NDArray[np.float64]) -> None:
        """Change `data` in place. Both arrays are C-contiguous, and `data` holds whole blocks."""
        assert data.flags.c_contiguous and data.shape[1] % WIDTH == 0
        pointer = ctypes.POINTER(ctypes.c_double)
        self._code.ctypes(
            data.ctypes.data_as(pointer), data.shape[1], numbers.ctypes.data_as(pointer)
        )
