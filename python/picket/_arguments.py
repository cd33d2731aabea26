"""Turns Python's values into a kernel's arguments."""

from __future__ import annotations

import contextlib
import operator
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from . import PicketError
from ._opencl import Function, Parameter

_ELEMENTS = {"bool": "?", "char": "i1", "short": "i2", "int": "i4", "long": "i8", "half": "f2", "float": "f4"}
_ELEMENTS |= {"double": "f8", "uchar": "u1", "ushort": "u2", "uint": "u4", "ulong": "u8"}
Array = np.ndarray[Any, Any]
_HOST_MEMORIES = (1, 3)  # DLPack's numbers for ordinary and for pinned memory.


def byte_count(name: str, value: Any, *, least: int) -> int:
    with contextlib.suppress(TypeError):
        if least <= (count := operator.index(value)) < 2**48:
            return count
    raise PicketError(f"{name} is {value!r}, but must be a number of bytes, from {least}")


@dataclass(frozen=True)
class Local:
    """So many bytes of local memory, for a `local` pointer."""

    bytes: int

    def __post_init__(self) -> None:
        object.__setattr__(self, "bytes", byte_count("the size of local memory", self.bytes, least=1))


def _from_dlpack(tensor: Any) -> Array:
    try:
        if tensor.__dlpack_device__()[0] not in _HOST_MEMORIES:
            raise BufferError("it lies on a GPU, so copy it to the host first")
        view = np.from_dlpack(tensor)
    except (BufferError, RuntimeError, TypeError, ValueError) as error:
        advice = ". View it as integers of the same size" if "dtype" in str(error) else ""
        raise PicketError(f"cannot use the array: {str(error).rstrip('.')}{advice}") from None
    if view.flags.writeable or _is_declared_read_only(tensor):
        return view
    address = view.__array_interface__["data"][0]
    members = {"__array_interface__": view.__array_interface__ | {"data": (address, False)}, "owner": view}
    return np.asarray(type("Shared", (), members)())


def _is_declared_read_only(tensor: Any) -> bool:
    """NumPy also forbids writing if it, or the exporter, is from before DLPack could say so."""
    with contextlib.suppress(TypeError):
        is_versioned = "dltensor_versioned" in repr(tensor.__dlpack__(max_version=(1, 0)))
        return is_versioned and bool(np.from_dlpack(np.zeros(1)).flags.writeable)
    return False


def _plain(value: Any) -> object:
    if value is None or isinstance(value, np.generic | Local) or type(value) in (bool, int, float, bytes):
        return value
    if not isinstance(value, np.ndarray) and hasattr(value, "__dlpack__"):
        value = _from_dlpack(value)
    with contextlib.suppress(TypeError):
        value = np.asarray(value if isinstance(value, np.ndarray) else memoryview(value))
    if isinstance(value, np.ndarray):
        if value.dtype.hasobject or not value.dtype.isnative:
            raise PicketError(f"no kernel can read elements of the type {value.dtype}")
        if not (value.flags.c_contiguous or value.flags.f_contiguous) or not value.flags.aligned:
            raise PicketError("the array has gaps or is not aligned: use numpy.require(array, requirements='CA')")
        return value
    with contextlib.suppress(TypeError, ValueError):
        if (numbers := np.asarray(value)).dtype.kind in "biuf":
            return numbers.tolist()
    raise PicketError(f"no kernel takes this {type(value).__name__}")


def plain(values: Sequence[object]) -> list[object]:
    """The same in Python's and NumPy's own types, which any process knows. An array keeps its memory."""
    results = []
    for number, value in enumerate(values, 1):
        try:
            results.append(_plain(value))
        except PicketError as error:
            raise PicketError(f"argument {number}: {error}") from None
    return results


def _extent(array: Array) -> tuple[int, int]:
    return array.ctypes.data, array.ctypes.data + array.nbytes


def _memories(values: Sequence[object]) -> dict[tuple[int, int], Array]:
    """The arrays' bytes by their extents. Equal ones share a buffer, so that the checker sees races between them."""
    found: dict[tuple[int, int], Array] = {}
    arrays = [value for value in values if isinstance(value, np.ndarray) and value.nbytes]
    for array in sorted(arrays, key=lambda array: not array.flags.writeable):
        start, end = extent = _extent(array)
        if extent not in found and any(start < last and first < end for first, last in found):
            raise PicketError("an array overlaps another argument in part")
        found.setdefault(extent, array.ravel("K").view(np.uint8))
    return found


@dataclass(frozen=True)
class _View:
    memory: tuple[int, int]
    dtype: np.dtype[Any]
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    is_writable: bool


class Parcel:
    """Arguments for another process. Pickling alone would part two views of one array."""

    def __init__(self, values: Sequence[object]) -> None:
        self.memories = _memories(values)
        self.values = [
            _View(_extent(each), each.dtype, each.shape, each.strides, each.flags.writeable)
            if isinstance(each, np.ndarray) and each.nbytes
            else each
            for each in values
        ]

    def open(self) -> list[object]:
        """In the other process. A launch then changes `memories`."""
        self.memories = {extent: memory.copy() for extent, memory in self.memories.items()}
        return [self._array(each) if isinstance(each, _View) else each for each in self.values]

    def _array(self, view: _View) -> Array:
        array: Array = np.ndarray(view.shape, view.dtype, self.memories[view.memory], strides=view.strides)
        array.flags.writeable = view.is_writable
        return array

    def take_results(self, returned: Parcel) -> None:
        for extent, memory in self.memories.items():
            if memory.flags.writeable:
                memory[...] = returned.memories[extent]


def _element(parameter: Parameter) -> tuple[np.dtype[Any], int] | None:
    """The type of the numbers and how many a vector has. None for a struct."""
    name = re.sub(r" __attribute__\(\(ext_vector_type\((\d+)\)\)\)", r"\1", parameter.base_type)
    name = re.sub("long ?long", "long", name)
    match = re.fullmatch(r"(?:const )?(unsigned |signed )?([a-z]+)(\d*)(?: const)? ?\*?", name)
    code = match and _ELEMENTS.get("u" * (match[1] == "unsigned ") + match[2])
    return (np.dtype(code), int(match[3] or 1)) if match and code else None


def _bytes_of(parameter: Parameter, value: Any) -> bytes:
    element = _element(parameter)
    if isinstance(value, bytes) and not isinstance(value, np.generic):
        return value
    if element is None:
        if not isinstance(value, np.generic | np.ndarray):
            raise PicketError("it needs a value that has a type, such as numpy.int32(5), or bytes")
        return value.tobytes()
    dtype, lanes = element
    given = np.asarray(value).ravel()
    if isinstance(value, int) and given.dtype.hasobject:
        raise PicketError(f"it cannot hold {value!r}")
    if given.dtype.kind not in "biuf" or given.size != lanes:
        raise PicketError("it takes one number" if lanes == 1 else f"it takes {lanes} numbers")
    with np.errstate(all="ignore"):
        numbers = given.astype(dtype)
    if dtype.kind != "f" and numbers.tolist() != given.tolist():
        raise PicketError(f"it cannot hold {value!r}")
    return numbers.tobytes() + bytes(dtype.itemsize if lanes == 3 and not parameter.is_packed else 0)


def _numbers_in(dtype: np.dtype[Any]) -> set[tuple[bool, int] | None]:
    """Whether each is floating-point, and its size. A record of four floats is as good as a `float4`."""
    if dtype.base.names:
        return set().union(*(_numbers_in(dtype.base[name]) for name in dtype.base.names))
    kind, size = dtype.base.kind, dtype.base.itemsize
    return {(kind in "fc", size // 2 if kind == "c" else size) if kind in "biufcmM" else None}


def _check_array(parameter: Parameter, array: object) -> None:
    if not isinstance(array, np.ndarray):
        raise PicketError(f"it takes an array, not {type(array).__name__}")
    if not parameter.is_const and not array.flags.writeable:
        raise PicketError("the array is read-only, but the pointer is not const")
    element = _element(parameter)
    if element is None or element[0].itemsize == 1:  # A pointer to bytes may point at anything.
        return
    wanted, lanes = element
    if _numbers_in(array.dtype) != _numbers_in(wanted):
        raise PicketError(f"the array holds {array.dtype}, not {wanted}")
    if lanes == 3 and not parameter.is_packed and array.ndim > 1 and array.shape[-1] == 3 and not array.dtype.names:
        raise PicketError("a vector of three takes the room of four, so the array's last axis must be 4")


class _Buffers:
    def __init__(self, function: Function, values: Sequence[object], stack: contextlib.ExitStack) -> None:
        self.device, self.stack = function.device, stack
        self.memories = _memories(values)
        self.handles: dict[tuple[int, int], bytes] = {}

    def handle(self, array: Array) -> bytes:
        extent = _extent(array)
        if extent not in self.handles:
            buffer = self.device.buffer(extent[0], array.nbytes, is_written=self.memories[extent].flags.writeable)
            self.handles[extent] = bytes(self.stack.enter_context(buffer))
        return self.handles[extent]


def _bind(function: Function, index: int, value: Any, buffers: _Buffers) -> None:
    parameter = function.parameters[index]
    if isinstance(value, Local):
        if parameter.space not in ("local", ""):
            raise PicketError("it is not a local pointer")
        return function.set_local(index, value.bytes)
    if parameter.space == "local":
        raise PicketError("it takes picket.Local(bytes)")
    if re.fullmatch(r"image\w+_t|sampler_t", parameter.base_type):
        raise PicketError("images and samplers need `picket run`")
    # In PTX a pointer may be declared as an integer.
    is_array = isinstance(value, np.ndarray) and value.ndim > 0
    if parameter.space not in ("global", "constant") and not (parameter.may_be_address and (is_array or value is None)):
        return function.set_value(index, _bytes_of(parameter, value))
    if value is not None:
        _check_array(replace(parameter, base_type="") if parameter.space == "private" else parameter, value)
    function.set_value(index, buffers.handle(value) if value is not None and value.nbytes else bytes(8))


@contextlib.contextmanager
def bound(function: Function, values: Sequence[object]) -> Iterator[None]:
    """Sets the arguments. Afterwards the arrays hold what a launch has written."""
    if len(values) != len(function.parameters):
        names = ", ".join(parameter.name for parameter in function.parameters)
        raise PicketError(f"the kernel takes {len(function.parameters)} arguments ({names}), not {len(values)}")
    with contextlib.ExitStack() as stack:
        buffers = _Buffers(function, values, stack)
        for index, (parameter, value) in enumerate(zip(function.parameters, values)):
            try:
                _bind(function, index, value, buffers)
            except PicketError as error:
                raise PicketError(f"argument '{f'{parameter.type} {parameter.name}'.strip()}': {error}") from None
        yield
