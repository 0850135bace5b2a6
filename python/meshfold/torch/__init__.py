"""Meshfold for PyTorch. Importing this registers the torch.distributed backend "meshfold"."""

from meshfold.torch import _registration
from meshfold.torch.attention import evoformer_attention
from meshfold.torch.axial import axial_attention, axial_share, columns_to_rows, rows_to_columns
from meshfold.torch.compatible import DS4Sci_EvoformerAttention, triangle_attention
from meshfold.torch.exchanges import all_to_all_v, permute
from meshfold.torch.models import patch
from meshfold.torch.startup import init

_registration.register()

__all__ = [
    "DS4Sci_EvoformerAttention",
    "all_to_all_v",
    "axial_attention",
    "axial_share",
    "columns_to_rows",
    "evoformer_attention",
    "init",
    "patch",
    "permute",
    "rows_to_columns",
    "triangle_attention",
]
