"""Make an object file a Python function. This imports llvmlite, but not numba."""

import ctypes
import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import binding

SYMBOL = "pdgame_entry"  # A C function of `self` and a tuple of arguments, as Python calls one.
# `self` is a tuple of these, and then of the classes that `type_of` lists.
MISMATCH, NONE, NEW_ARRAY, FIRST_CLASS = range(4)

_VARARGS = 1
_alive: list[object] = []  # A function needs its code and its definition for good.


class _Definition(ctypes.Structure):
    """Python's PyMethodDef."""

    _fields_ = (
        ("name", ctypes.c_char_p),
        ("function", ctypes.c_void_p),
        ("flags", ctypes.c_int),
        ("doc", ctypes.c_char_p),
    )


@functools.cache
def processor() -> tuple[str, str, str]:
    """The triple, name and features that code is made for. Clusters share home folders."""
    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    binding.initialize_native_asmparser()
    features = binding.get_host_cpu_features().flatten()
    return binding.get_process_triple(), binding.get_host_cpu_name(), features


def target_machine(tuning: str = "") -> Any:
    """This processor, or another with its features."""
    triple, name, features = processor()
    relocation = {"x86": "static", "ppc": "pic", "pow": "pic"}.get(triple[:3], "default")
    return binding.Target.from_triple(triple).create_target_machine(
        tuning or name, features, opt=3, reloc=relocation, codemodel="jitdefault", jit=True
    )


def load(code: bytes) -> int:
    """The address of the function in an object file."""
    engine = binding.create_mcjit_compiler(binding.parse_assembly(""), target_machine())
    engine.add_object_file(binding.ObjectFileRef.from_data(code))
    engine.finalize_object()
    _alive.append(engine)
    if not (address := engine.get_function_address(SYMBOL)):
        raise OSError("the machine code did not load")
    return int(address)


def bind(address: int, classes: list[object]) -> Callable[..., Any]:
    """A function that returns NotImplemented, unless its arguments have these classes."""
    _alive.append(definition := _Definition(b"entry", address, _VARARGS))
    prototype = ctypes.PYFUNCTYPE(
        ctypes.py_object, ctypes.c_void_p, ctypes.py_object, ctypes.c_void_p
    )
    new_function = prototype(("PyCFunction_NewEx", ctypes.pythonapi))
    constants = NotImplemented, None, _new_array, *classes
    return new_function(ctypes.addressof(definition), constants, None)  # type: ignore[no-any-return]


def _new_array(data: bytearray, dtype: bytes, *shape: int) -> Any:
    return np.ndarray(shape, dtype.decode(), data)
