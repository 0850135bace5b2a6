"""Pytrees without JAX: the nesting of a program's arguments and results, and its stored form.

A tree is JSON. "array" is a leaf and null is None. Anything else is an object with the `kind`
"tuple", "list", "dict", "ordered" (an OrderedDict) or "named" (a named tuple), its `items` in the
order of their leaves and, but for the first two kinds, their `keys`.
"""

import collections
import functools
import json
import re
import sys
from collections.abc import Iterator, Mapping
from typing import Any, TypeAlias

from meshfold._errors import InvalidError, UnsupportedError

Tree: TypeAlias = str | dict[str, Any] | None
# The classes of the named tuples that a call was given, by name and fields.
Classes: TypeAlias = dict[tuple[str, ...], Any]

LEAF = "array"
VERSION = 1
_HEADER = re.compile(rb"^// meshfold\.pytrees (\d+) (.*)$", re.MULTILINE)
_KEYED = ("dict", "ordered", "named")


def flat(count: int) -> Tree:
    return {"kind": "tuple", "items": [LEAF] * count}


def header(arguments: Tree, results: Tree) -> str:
    """A comment for the program's text, which other readers pass over."""
    trees = json.dumps({"arguments": arguments, "results": results})
    return f"// meshfold.pytrees {VERSION} {trees}\n"


def read_header(text: bytes, argument_count: int, result_count: int) -> tuple[Tree, Tree] | None:
    found = _HEADER.search(text)
    if not found:
        return None
    if int(found[1]) != VERSION:
        raise UnsupportedError(
            f"the program's pytrees have version {int(found[1])}; this Meshfold reads {VERSION}"
        )
    try:
        trees = json.loads(found[2])
        counts = _count_leaves(trees["arguments"]), _count_leaves(trees["results"])
        if trees["arguments"]["kind"] != "tuple":
            raise ValueError("the arguments are no tuple")
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise InvalidError(f"the program's pytrees are malformed: {error!r}") from None
    if counts != (argument_count, result_count):
        raise InvalidError(
            f"the program has {argument_count} arguments and {result_count} results, "
            f"but its pytrees have {counts[0]} and {counts[1]}"
        )
    return trees["arguments"], trees["results"]


def _count_leaves(tree: Any) -> int:
    """Also checks the tree's form."""
    if tree is None or tree == LEAF:
        return int(tree == LEAF)
    if tree["kind"] not in ("tuple", "list", *_KEYED):
        raise ValueError(f"unknown kind {tree['kind']}")
    if tree["kind"] in _KEYED and len(set(tree["keys"])) != len(tree["items"]):
        raise ValueError("keys and items differ in number")
    if tree["kind"] == "named":
        _named_tuple(tree, {})
    return sum(map(_count_leaves, tree["items"]))


def flatten(tree: Tree, value: Any, path: str, classes: Classes) -> Iterator[tuple[str, Any]]:
    """Each leaf, after its path."""
    if not isinstance(tree, dict):
        if (tree is None) != (value is None):
            raise InvalidError(f"{path} is {_summary(value)}; need {'an array' if tree else None}")
        if tree:
            yield path, value
        return
    items = tree["items"]
    if tree["kind"] in ("dict", "ordered"):
        keys = tree["keys"]
        if not isinstance(value, Mapping) or value.keys() != set(keys):
            raise InvalidError(f"{path} is {_summary(value)}; need a dict with the keys {keys}")
    else:
        keys = range(len(items))
        if not isinstance(value, tuple | list) or len(value) != len(items):
            raise InvalidError(f"{path} is {_summary(value)}; need {len(items)} items")
        if tree["kind"] == "named" and hasattr(value, "_fields"):
            if list(value._fields) != tree["keys"]:
                raise InvalidError(f"{path} has the fields {value._fields}; need {tree['keys']}")
            classes[(type(value).__name__, *value._fields)] = type(value)
    for key, item in zip(keys, items, strict=True):
        yield from flatten(item, value[key], f"{path}[{key!r}]", classes)


def unflatten(tree: Tree, leaves: Iterator[Any], classes: Classes) -> Any:
    if not isinstance(tree, dict):
        return next(leaves) if tree else None
    items = [unflatten(item, leaves, classes) for item in tree["items"]]
    match tree["kind"]:
        case "list":
            return items
        case "tuple":
            return tuple(items)
        case "named":
            return _named_tuple(tree, classes)._make(items)
        case "ordered":
            return collections.OrderedDict(zip(tree["keys"], items, strict=True))
    return dict(zip(tree["keys"], items, strict=True))


def _named_tuple(tree: dict[str, Any], classes: Classes) -> Any:
    """The caller's class, or the original if its module is loaded, or one like it.

    Nothing is imported, so a program's file runs no code.
    """
    name, fields = tree["name"], tuple(tree["keys"])
    original = getattr(sys.modules.get(tree["module"]), "__dict__", {}).get(name)
    if not isinstance(original, type) or getattr(original, "_fields", None) != fields:
        original = _stand_in(name, fields)
    return classes.get((name, *fields), original)


@functools.cache
def _stand_in(name: str, fields: tuple[str, ...]) -> Any:
    return collections.namedtuple(name, fields, rename=True)


def _summary(value: object) -> str:
    if isinstance(value, Mapping):
        return f"a dict with the keys {list(value)}"
    if isinstance(value, tuple | list):
        return f"a {type(value).__name__} of {len(value)}"
    return "None" if value is None else f"of type {type(value).__name__}"
