"""A send or a receive as a part of a call."""

from torch import Tensor

from meshfold import _core
from meshfold.torch._call import Call
from meshfold.torch._elements import extent

# (address, count, dtype, peer, SEND or RECV)
Transfer = tuple[int, int, int, int, int]


def transfer_of(call: Call, tensor: Tensor, peer: int, direction: int) -> Transfer:
    address = call.read(tensor) if direction == _core.SEND else call.write(tensor)
    return address, *extent(tensor), peer, direction


def send_recv(group: _core.Group, transfers: list[Transfer], stream: int) -> None:
    _core.send_recv([(group, *transfer) for transfer in transfers], stream)
