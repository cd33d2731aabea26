"""The calls of Picket's OpenCL driver that `Kernel` makes. No ICD loader takes part."""

from __future__ import annotations

import contextlib
import ctypes
import functools
import os
import re
import weakref
from collections.abc import Iterator, Sequence
from ctypes import byref, c_char_p, c_int, c_size_t, c_uint, c_uint64, c_void_p
from dataclasses import dataclass
from typing import Any

from . import PicketError
from ._installation import prefix

_DEVICE_TYPES = {None: 0xFFFFFFFF, "cpu": 2, "cuda": 4}
_BUILD_LOG, _KERNEL_NAMES, _PARAMETER_COUNT = 0x1183, 0x1168, 0x1191
_SPACE, _TYPE_NAME, _QUALIFIERS, _NAME = 0x1196, 0x1198, 0x1199, 0x119A
_SOURCE_NAME, _BASE_TYPE_NAME = 0x504B0001, 0x504B0002  # Picket's own, in src/api/opencl/KernelQueries.cpp.
_SPACES = {0x119B: "global", 0x119C: "local", 0x119D: "constant", 0x119E: "private"}
_READ_WRITE, _READ_ONLY, _USE_HOST_POINTER = 1, 4, 8
_MAP_READ = 1
_CONST = 1


@functools.cache
def _library() -> ctypes.CDLL:
    return ctypes.CDLL(str(prefix() / "lib/libpicket.so.0"))


@dataclass(frozen=True)
class Parameter:
    """A module that does not name its types leaves all but the name empty."""

    name: str
    type: str = ""
    base_type: str = ""  # Without the names that `typedef` made.
    space: str = ""
    is_const: bool = False
    is_packed: bool = False  # A vector of three has no fourth number, as in CUDA.
    may_be_address: bool = True


class Device:
    """One device, with a context and a queue."""

    def __init__(self, kind: str | None) -> None:
        if kind not in _DEVICE_TYPES:
            raise PicketError(f"the device is {kind!r}, but must be 'cpu' or 'cuda'")
        self.reasons: list[str] = []
        platform, self.id = c_void_p(), c_void_p()
        self.call("clGetPlatformIDs", 1, byref(platform), None)
        if _library().clGetDeviceIDs(platform, c_uint64(_DEVICE_TYPES[kind]), 1, byref(self.id), None):
            raise PicketError(f"there is no {kind or 'usable'} device: `picket devices --verbose` says why")
        callback = ctypes.CFUNCTYPE(None, c_char_p, c_void_p, c_size_t, c_void_p)
        self.listener = callback(lambda reason, *_: self.reasons.append(reason.decode(errors="replace")))
        self.context = self.create("clCreateContext", None, 1, byref(self.id), self.listener, None)
        self.queue = self.create("clCreateCommandQueueWithProperties", self.context, self.id, None)

    def check(self, name: str, status: int) -> None:
        reasons, self.reasons = self.reasons, []
        if status:
            reasons = [re.sub(r"^cl\w+ returns -?\d+: ", "", reason) for reason in reasons]  # Not the user's call.
            raise PicketError("\n".join(dict.fromkeys(reasons)) or f"{name} failed with the status {status}")

    def call(self, name: str, *arguments: Any) -> None:
        self.check(name, getattr(_library(), name)(*arguments))

    def create(self, name: str, *arguments: Any) -> c_void_p:
        function, status = getattr(_library(), name), c_int()
        function.restype = c_void_p
        result = c_void_p(function(*arguments, byref(status)))
        self.check(name, status.value)
        return result

    def query(self, name: str, *subject: Any) -> bytes:
        size = c_size_t()
        self.call(name, *subject, c_size_t(0), None, byref(size))
        answer = ctypes.create_string_buffer(size.value)
        self.call(name, *subject, size, answer, None)
        return answer.raw

    def text(self, name: str, *subject: Any) -> str:
        return self.query(name, *subject).rstrip(b"\0").decode(errors="replace")

    def number(self, name: str, *subject: Any) -> int:
        return int.from_bytes(self.query(name, *subject), "little")

    @contextlib.contextmanager
    def buffer(self, address: int, size: int, *, is_written: bool) -> Iterator[c_void_p]:
        """A buffer over the host's memory, which holds the kernel's results afterwards."""
        flags = c_uint64(_USE_HOST_POINTER | (_READ_WRITE if is_written else _READ_ONLY))
        memory = self.create("clCreateBuffer", self.context, flags, c_size_t(size), c_void_p(address))
        try:
            yield memory
            if is_written:
                whole = (c_uint64(_MAP_READ), c_size_t(0), c_size_t(size))
                mapped = self.create("clEnqueueMapBuffer", self.queue, memory, 1, *whole, 0, None, None)
                self.call("clEnqueueUnmapMemObject", self.queue, memory, mapped, 0, None, None)
        finally:
            _library().clFinish(self.queue)
            _library().clReleaseMemObject(memory)


device = functools.cache(Device)


class Function:
    """A kernel that has been built for a device."""

    def __init__(self, device: Device, code: bytes, *, language: str, name: str | None, options: list[str]) -> None:
        self.device, self.language, self.shared = device, language, 0
        size = c_size_t(len(code))
        if language in ("cl", "cuda"):
            program = device.create("clCreateProgramWithSource", device.context, 1, byref(c_char_p(code)), byref(size))
        else:
            program = device.create("clCreateProgramWithIL", device.context, code, size)
        try:
            self.build(program, options)
            self.id = self.choose(program, name)
        finally:
            _library().clReleaseProgram(program)
        weakref.finalize(self, _library().clReleaseKernel, self.id).atexit = False  # A thread may still use it.
        count = device.number("clGetKernelInfo", self.id, _PARAMETER_COUNT)
        self.parameters = [self.parameter(index) for index in range(count)]

    def build(self, program: c_void_p, options: list[str]) -> None:
        text = b" ".join(re.sub(rb"([\s\\'\"])", rb"\\\1", os.fsencode(option)) for option in options)
        try:
            self.device.call("clBuildProgram", program, 0, None, text, None, None)
        except PicketError as error:
            log = self.device.text("clGetProgramBuildInfo", program, self.device.id, _BUILD_LOG)
            raise PicketError(log.rstrip() or str(error)) from None

    def choose(self, program: c_void_p, name: str | None) -> c_void_p:
        names = [each for each in self.device.text("clGetProgramInfo", program, _KERNEL_NAMES).split(";") if each]
        if not names:
            raise PicketError("the code has no kernel")
        if name is not None or len(names) == 1:
            with contextlib.suppress(PicketError):
                return self.device.create("clCreateKernel", program, (names[0] if name is None else name).encode())
        choice = "name one of the kernels " + ", ".join(self.source_name(program, each) for each in names)
        raise PicketError(choice if name is None else f"no one kernel is called '{name}': {choice}")

    def source_name(self, program: c_void_p, name: str) -> str:
        kernel = self.device.create("clCreateKernel", program, name.encode())
        try:
            return self.device.text("clGetKernelInfo", kernel, _SOURCE_NAME)
        finally:
            _library().clReleaseKernel(kernel)

    def parameter(self, index: int) -> Parameter:
        ask = ("clGetKernelArgInfo", self.id, index)
        try:
            space = _SPACES[self.device.number(*ask, _SPACE)]
        except PicketError:
            return Parameter(str(index))
        is_const = space == "constant" or bool(self.device.number(*ask, _QUALIFIERS) & _CONST)
        name = self.device.text(*ask, _NAME) or str(index)
        traits = {"is_packed": self.language == "cuda", "may_be_address": self.language == "ptx"}
        type_name, base_type = self.device.text(*ask, _TYPE_NAME), self.device.text(*ask, _BASE_TYPE_NAME)
        return Parameter(name, type_name, base_type or type_name, space, is_const, **traits)

    def set_value(self, index: int, value: bytes) -> None:
        self.device.call("clSetKernelArg", self.id, c_uint(index), c_size_t(len(value)), value)

    def set_local(self, index: int, size: int) -> None:
        self.device.call("clSetKernelArg", self.id, c_uint(index), c_size_t(size), None)

    def set_shared(self, size: int) -> None:
        """The driver remembers the last size, and refuses any if the kernel's language has no such memory."""
        if size != self.shared:
            try:
                self.set_local(len(self.parameters), size)
            except PicketError:
                raise PicketError("the kernel has no dynamic shared memory: give it picket.Local(bytes)") from None
            self.shared = size

    def run(self, items: Sequence[int], group: Sequence[int] | None) -> None:
        sizes = c_size_t * len(items)
        shape = (len(items), None, sizes(*items), group and sizes(*group))
        self.device.call("clEnqueueNDRangeKernel", self.device.queue, self.id, *shape, 0, None, None)
        self.device.call("clFinish", self.device.queue)
