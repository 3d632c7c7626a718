"""Numba's side of `compiled.borrow`: a NamedTuple passed as one pointer.

Numba passes a tuple by value, at seven words for each array in it. A system has forty arrays, and
copying them at every call would take a third of a small game's time.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    infer_getattr,
    lower_builtin,
    lower_getattr_generic,
    models,
    register_model,
    type_callable,
)

from pdgame.compiled.marks import borrow


class Borrowed(types.Type):  # type: ignore[misc]
    def __init__(self, owner: Any) -> None:
        self.owner, self.instance_class = owner, owner.instance_class
        super().__init__(f"Borrowed({owner})")

    def field(self, name: str) -> Any:
        """A field's type. A NamedTuple within is borrowed too."""
        kind = self.owner[self.owner.fields.index(name)]
        return Borrowed(kind) if isinstance(kind, types.BaseNamedTuple) else kind


@register_model(Borrowed)
class _Pointer(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Borrowed) -> None:
        super().__init__(manager, kind, manager.lookup(kind.owner).get_value_type().as_pointer())


@infer_getattr
class _Fields(AttributeTemplate):  # type: ignore[misc]
    key = Borrowed

    def generic_resolve(self, kind: Borrowed, name: str) -> Any:
        return kind.field(name) if name in kind.owner.fields else None


@lower_getattr_generic(Borrowed)  # type: ignore[untyped-decorator]
def _read_field(context: Any, builder: Any, kind: Borrowed, pointer: Any, name: str) -> Any:
    index = kind.owner.fields.index(name)
    address = cgutils.gep_inbounds(builder, pointer, 0, index)
    if isinstance(kind.owner[index], types.BaseNamedTuple):
        return address
    value = builder.load(address)
    value.set_metadata("invariant.load", builder.module.add_metadata([]))
    if context.enable_nrt:
        context.nrt.incref(builder, kind.owner[index], value)
    return value


@type_callable(borrow)  # type: ignore[untyped-decorator]
def _type_borrow(context: Any) -> Any:
    return lambda owner: Borrowed(owner)


@lower_builtin(borrow, types.BaseNamedTuple)  # type: ignore[untyped-decorator]
def _lend(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """Copy a NamedTuple to the caller's stack, and give its address."""
    slot = cgutils.alloca_once_value(builder, arguments[0])
    # An empty instruction that the optimiser cannot see through keeps loads after the store.
    fence = ir.FunctionType(slot.type, [slot.type])
    return builder.asm(fence, "", "=r,0,~{memory}", [slot], side_effect=True)
