"""From instructions in lanes to a function that this processor runs, by LLVM."""

import ctypes
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from llvmlite import binding, ir
from numpy.typing import NDArray

from .lanes import REAL, WORD, Block, Lanes, counting

_PROTOTYPE = ctypes.CFUNCTYPE(
    None, ctypes.c_void_p, ctypes.c_int64, ctypes.c_int64, ctypes.c_void_p
)


@cache
def register_width() -> int:
    """How many doubles this processor takes at once, or at least 4."""
    return 8 if binding.get_host_cpu_features().get("avx512f") else 4


class MachineCode:
    """Does to each block of an array what `emit` does to one, given the numbers that all share.

    It runs without the interpreter's lock, so threads can share it.
    """

    def __init__(self, emit: Callable[[Block, Block], None], width: int) -> None:
        self._owner = _compiled(_module(emit, width))  # The code lives as long as this does.
        self._function = _PROTOTYPE(self._owner.get_function_address("run"))

    def __call__(self, data: NDArray[np.float64], numbers: NDArray[np.float64]) -> None:
        """Change `data` in place. Its axes are the blocks, their rows, and the lanes."""
        assert data.flags.c_contiguous and numbers.flags.c_contiguous
        self._function(data.ctypes.data, len(data), data[0].size, numbers.ctypes.data)


def _module(emit: Callable[[Block, Block], None], width: int) -> Any:
    module, pointer = ir.Module(), REAL.as_pointer()
    signature = ir.FunctionType(ir.VoidType(), [pointer, WORD, WORD, pointer])
    function = ir.Function(module, signature, "run")
    data, blocks, size, numbers = function.args
    for array in (data, numbers):
        array.add_attribute("noalias")
    builder, body = ir.IRBuilder(function.append_basic_block()), function.append_basic_block()
    builder.branch(body)
    builder.position_at_end(body)
    with counting(Lanes(builder, blocks)) as index:
        address = builder.gep(data, [builder.mul(index.code, size)])
        emit(Block(builder, address, width), Block(builder, numbers, 1))
    builder.ret_void()
    return module


def _compiled(module: Any) -> Any:
    """The instructions are vectors already, so LLVM's lightest optimisation is enough."""
    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    machine = binding.Target.from_triple(binding.get_process_triple()).create_target_machine(
        binding.get_host_cpu_name(), binding.get_host_cpu_features().flatten(), jit=True
    )
    parsed = binding.parse_assembly(str(module))
    parsed.triple, parsed.data_layout = machine.triple, str(machine.target_data)
    parsed.verify()
    options = binding.create_pipeline_tuning_options(speed_level=1)
    options.loop_unrolling = False
    passes = binding.create_pass_builder(machine, options)
    passes.getModulePassManager().run(parsed, passes)
    engine = binding.create_mcjit_compiler(parsed, machine)
    engine.finalize_object()
    return engine
