"""Attention sharded by rows over a "meshfold" process group, and the switch to columns and back.

All of the group's ranks make the same calls, and so must all run the backward pass.
"""

import math
from collections.abc import Sequence
from typing import Any

import torch
import torch.distributed as dist
from torch import Tensor

from meshfold import _core
from meshfold._errors import InvalidError
from meshfold.torch._launch import (
    Prepared,
    dense_vectors,
    own_count,
    run_on_group,
    share_bounds,
    view_of,
)
from meshfold.torch.attention import attend
from meshfold.torch.group import resolve

_ROW, _COLUMN = -3, -2


def axial_share(length: int, group: dist.ProcessGroup | None = None) -> slice:
    """This rank's part of an axis: `length` over the group's size, rounded up, as far as the axis
    goes. The last ranks' may be short or empty."""
    members = resolve(group)
    return slice(*share_bounds(length, members.rank(), members.size()))


def axial_attention(
    q: Tensor,
    k: Tensor,
    v: Tensor,
    mask: Tensor | None = None,
    pair_bias: Tensor | None = None,
    *,
    scale: float | None = None,
    group: dist.ProcessGroup | None = None,
) -> Tensor:
    """`evoformer_attention` on this rank's rows, of which it may have any number.

    q:         [batch, own rows, queries, heads, size]
    k, v:      [batch, own rows, keys, heads, size]
    mask:      [batch, own rows, keys]
    pair_bias: [batch, heads, own share of the queries, keys]; its gradient sums all ranks' rows
    """
    return attend(q, k, v, mask, pair_bias, scale, group_name=resolve(group).group_name)[0]


def rows_to_columns(x: Tensor, rows: int, group: dist.ProcessGroup | None = None) -> Tensor:
    """[*, own share of `rows`, columns, channels] to [*, rows, own share of columns, channels]."""
    switched: Tensor = _switch_operator(x, rows, True, resolve(group).group_name)
    return switched


def columns_to_rows(x: Tensor, columns: int, group: dist.ProcessGroup | None = None) -> Tensor:
    """[*, rows, own share of `columns`, channels] to [*, own share of rows, columns, channels]."""
    switched: Tensor = _switch_operator(x, columns, False, resolve(group).group_name)
    return switched


# ---- The switch as an operator. `length` is that of the axis that `x` has a share of. ----

_SWITCH = "meshfold::axial_switch"
torch.library.define(
    _SWITCH,
    "(Tensor x, SymInt length, bool to_columns, str group_name) -> Tensor",
    tags=(torch.Tag.pt2_compliant_tag,),
)
_switch_operator = torch.ops.meshfold.axial_switch.default


def _switch_result(x: Tensor, length: int, to_columns: bool, group_name: str) -> Tensor:
    gathered, scattered = (_ROW, _COLUMN) if to_columns else (_COLUMN, _ROW)
    if x.dim() < 3:
        raise InvalidError(f"x is {list(x.shape)}; need [*, rows, columns, channels]")
    own = own_count(length, group_name)
    if x.shape[gathered] != own:
        axis = "rows" if to_columns else "columns"
        raise InvalidError(
            f"x has {x.shape[gathered]} {axis}, but this rank's share of {length} is {own}"
        )
    shape = list(x.shape)
    shape[gathered], shape[scattered] = length, own_count(x.shape[scattered], group_name)
    return x.new_empty(shape)


def _switch(x: Tensor, length: int, to_columns: bool, group_name: str) -> Any:
    def prepare() -> Prepared:
        result = _switch_result(x, length, to_columns, group_name)
        batch = math.prod(x.shape[:_ROW])
        given, wanted = (dense_vectors(t.reshape(batch, *t.shape[_ROW:])) for t in (x, result))
        by_rows, by_columns = (given, wanted) if to_columns else (wanted, given)
        extents = (batch, by_columns.shape[_ROW], *by_rows.shape[_COLUMN:])
        description = (to_columns, *extents, view_of(by_rows), view_of(by_columns))
        return Prepared(description, result, given)

    return run_on_group(group_name, x, prepare, _core.axial_switch_workspace, _core.axial_switch)


def _save(ctx: Any, inputs: Sequence[Any], output: Tensor) -> None:
    x, _, to_columns, group_name = inputs
    ctx.inverse = (x.shape[_COLUMN if to_columns else _ROW], not to_columns, group_name)


def _differentiate(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
    return _switch_operator(gradient, *ctx.inverse), None, None, None


torch.library.impl(_SWITCH, ("cpu", "cuda"), _switch)
torch.library.register_fake(_SWITCH, _switch_result)
torch.library.register_autograd(_SWITCH, _differentiate, setup_context=_save)
