"""Manhattan distances between rows of bytes, in explicit vector instructions.

Numba widens byte arithmetic to 64 bits, so LLVM does not find the sum-of-differences instruction by itself.
"""

from collections.abc import Callable
from itertools import product
from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

from yieldminer_algorithms.arrays import Bytes, Ints
from yieldminer_algorithms.kernels import kernel

WIDTH_MULTIPLE = 64
ROW_MULTIPLE = 4
_PROBES, _ROWS = 4, 2
_X86 = (("+avx512bw", 64, "llvm.x86.avx512.psad.bw.512"), ("+avx2", 32, "llvm.x86.avx2.psad.bw"))


def _call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    signature = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), arguments)


def _emit(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
    probes, rows, width = arguments
    features = context.codegen().magic_tuple()[2].split(",")
    lanes, instruction = next(((lanes, name) for flag, lanes, name in _X86 if flag in features), (16, None))
    chunk = ir.VectorType(ir.IntType(8), lanes)
    sums = ir.VectorType(ir.IntType(64), lanes // 8) if instruction else ir.VectorType(ir.IntType(32), lanes)

    def load(address: Any, row: int, offset: Any) -> Any:
        address = builder.add(builder.add(address, builder.mul(width, width.type(row))), offset)
        return builder.load(builder.inttoptr(address, chunk.as_pointer()), align=1)

    def differences(a: Any, b: Any) -> Any:
        if instruction:
            return _call(builder, instruction, sums, a, b)
        gap = builder.select(builder.icmp_unsigned(">", a, b), builder.sub(a, b), builder.sub(b, a))
        return builder.zext(gap, sums)

    totals = [cgutils.alloca_once_value(builder, sums(None)) for _ in range(_PROBES * _ROWS)]
    with cgutils.for_range_slice(builder, width.type(0), width, width.type(lanes)) as (offset, _):
        left = [load(probes, probe, offset) for probe in range(_PROBES)]
        right = [load(rows, row, offset) for row in range(_ROWS)]
        for total, (a, b) in zip(totals, product(left, right), strict=True):
            builder.store(builder.add(builder.load(total), differences(a, b)), total)
    reduce = f"llvm.vector.reduce.add.v{sums.count}i{sums.element.width}"
    results = [builder.zext(_call(builder, reduce, sums.element, builder.load(total)), width.type) for total in totals]
    return cgutils.pack_array(builder, results)


def _typed(_context: Any, probes: Any, rows: Any, width: Any) -> Any:
    return numba.types.UniTuple(numba.int64, _PROBES * _ROWS)(numba.int64, numba.int64, numba.int64), _emit


_tile: Callable[[int, int, int], tuple[int, ...]] = intrinsic(_typed)
"""The distances from four rows at one address to two at another. Each load then serves several sums."""


@kernel
def byte_distances(probes: Bytes, rows: Bytes, out: Ints) -> None:
    """Fill `out[probe, row]`. Both matrices are C-ordered and padded to `ROW_MULTIPLE` by `WIDTH_MULTIPLE`."""
    width = rows.shape[1]
    for row in range(0, len(rows), _ROWS):
        for probe in range(0, len(probes), _PROBES):
            tile = _tile(probes.ctypes.data + probe * width, rows.ctypes.data + row * width, width)
            for place in range(_PROBES * _ROWS):
                out[probe + place // _ROWS, row + place % _ROWS] = tile[place]
