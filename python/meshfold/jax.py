"""From a JAX function to a program that runs without JAX."""

import collections
from collections.abc import Callable
from typing import Any

import jax

from meshfold import _trees
from meshfold._errors import UnsupportedError
from meshfold._program import Program

__all__ = ["export"]

_KINDS = {tuple: "tuple", list: "list", dict: "dict", collections.OrderedDict: "ordered"}


def export(function: Callable[..., Any], *arguments: Any) -> Program:
    """The function, for arguments of these shapes and types, as a program to call or `save`.

    It takes and returns the same pytrees, also once saved and loaded. The arguments may be
    `jax.ShapeDtypeStruct`s. What a jitted function donates stays donated.
    """
    leaves, structure = jax.tree.flatten(arguments)
    argument_tree = _describe(structure)
    donated = []
    if isinstance(function, jax.stages.Wrapped):
        found = jax.tree.leaves(function.trace(*arguments).args_info)
        if len(found) != len(leaves):
            raise UnsupportedError("the function has static arguments; bind them beforehand")
        donated = [index for index, about in enumerate(found) if about.donated]

    def on_leaves(*flat: Any) -> Any:
        return function(*jax.tree.unflatten(structure, flat))

    # Otherwise JAX drops the arguments that the function does not use.
    lowered = jax.jit(on_leaves, keep_unused=True, donate_argnums=donated).lower(*leaves)
    return Program(_trees.header(argument_tree, _describe(lowered.out_tree)) + lowered.as_text())


def _describe(structure: Any) -> _trees.Tree:
    if structure.node_data() is None:
        return _trees.LEAF
    kind, keys = structure.node_data()
    if kind is type(None):
        return None
    items = [_describe(child) for child in structure.children()]
    if issubclass(kind, tuple) and hasattr(kind, "_fields"):
        names = {"name": kind.__name__, "module": kind.__module__, "keys": kind._fields}
        return {"kind": "named", **names, "items": items}
    if kind not in _KINDS:
        raise UnsupportedError(
            f"a {kind.__name__} cannot be stored; need dicts, lists, tuples, named tuples and None"
        )
    if not issubclass(kind, dict):
        return {"kind": _KINDS[kind], "items": items}
    for key in keys:
        if type(key) not in (str, int, float, bool):
            raise UnsupportedError(f"the key {key!r} cannot be stored; need strings or numbers")
    return {"kind": _KINDS[kind], "keys": list(keys), "items": items}
