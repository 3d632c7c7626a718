"""Compile kernels for linking only. Importing this module imports numba.

Numba optimises each function, with all that it calls, and makes machine code of it. It then does
so again for every caller, up to the entry. Only the entry's code ever runs, so leaving the rest as
they are halves the wait.
"""

from typing import Any

from llvmlite import binding
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _Unoptimised(JITCodeLibrary):  # type: ignore[misc]
    _final_module: Any

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        # Numba writes to each function's environment variable, so those alone get an address.
        whole = self._final_module
        variables = [str(v) for v in whole.global_variables if "NumbaEnv" in v.name]
        self._final_module = binding.parse_assembly("\n".join(variables))
        super()._finalize_final_module()
        self._final_module = whole


class LinkOnly(Compiler):  # type: ignore[misc]
    """Numba's pipeline, for a function that only compiled code calls."""

    def compile_extra(self, function: Any) -> Any:
        self.state.library = _Unoptimised(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)
