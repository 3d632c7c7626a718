"""Compile kernels for linking only, and then link an entry into one object file.

Numba optimises each function, with all that it calls, and makes machine code of it. It then does
so again for every caller. Only the entry's code ever runs, so leaving the rest as they are halves
the wait.
"""

from typing import Any

from llvmlite import binding
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler

from pdgame.compiled.loader import SYMBOL, target_machine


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


class ObjectFile(JITCodeLibrary):  # type: ignore[misc]
    """A library whose `code` exports one function, and needs nothing of numba's."""

    code: bytes

    def _optimize_final_module(self) -> None:
        for value in (*self._final_module.functions, *self._final_module.global_variables):
            if not value.is_declaration and value.name != SYMBOL:
                value.linkage = "internal"
        # Most loops here take a few turns. Tuned for a recent processor, LLVM would copy their
        # bodies many times over, which only adds tests.
        options = binding.create_pipeline_tuning_options(speed_level=3)
        options.loop_vectorization, options.slp_vectorization = True, False
        options.loop_interleaving = False
        passes = binding.create_pass_builder(target_machine("generic"), options)
        passes.getModulePassManager().run(self._final_module, passes)

    def _finalize_final_module(self) -> None:
        for value in (*self._final_module.functions, *self._final_module.global_variables):
            is_numbas = value.name.lower().lstrip(".").startswith(("numba", "nrt", "_zn5numba"))
            if (is_numbas and value.is_declaration) or "dynamic.globals" in value.name:
                raise NotImplementedError(f"a kernel needs numba's {value.name}")
        self.code = target_machine().emit_object(self._final_module)
