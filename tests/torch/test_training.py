"""A small transformer trains to the same losses on Meshfold as on Gloo."""

import pytest
import torch
import torch.distributed as dist
import torch.distributed._functional_collectives as functional
from ranks import DEVICES
from torch import nn
from torch.distributed.device_mesh import DeviceMesh
from torch.distributed.fsdp import fully_shard
from torch.distributed.tensor import DTensor, Replicate, Shard, distribute_tensor, init_device_mesh
from torch.distributed.tensor.parallel import ColwiseParallel, RowwiseParallel, parallelize_module

WORDS, WIDTH, HEAD, STEPS = 50, 32, 8, 4


class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.first_norm, self.second_norm = nn.LayerNorm(WIDTH), nn.LayerNorm(WIDTH)
        self.q, self.k, self.v, self.o = (nn.Linear(WIDTH, WIDTH) for _ in range(4))
        self.up, self.down = nn.Linear(WIDTH, 4 * WIDTH), nn.Linear(4 * WIDTH, WIDTH)

    def forward(self, x):
        normed = self.first_norm(x)
        q, k, v = (
            part(normed).unflatten(-1, (-1, HEAD)).transpose(1, 2)
            for part in (self.q, self.k, self.v)
        )
        attended = nn.functional.scaled_dot_product_attention(q, k, v, is_causal=True)
        x = x + self.o(attended.transpose(1, 2).flatten(2))
        return x + self.down(self.up(self.second_norm(x)).relu())


def split_tensors(model, mesh):
    for block in model[1:-1]:
        plan = {name: ColwiseParallel() for name in ("q", "k", "v", "up")}
        parallelize_module(block, mesh, plan | {name: RowwiseParallel() for name in ("o", "down")})


def shard_parameters(model, mesh):
    for module in (*model[1:-1], model):
        fully_shard(module, mesh=mesh)


def ddp(model, mesh):
    group = mesh.get_group(0)
    return nn.parallel.DistributedDataParallel(model, process_group=group, bucket_cap_mb=0.01)


def fsdp(model, mesh):
    shard_parameters(model, mesh[mesh.mesh_dim_names[0]])
    return model


def hybrid_fsdp(model, mesh):
    shard_parameters(model, mesh)
    return model


def tensor_parallel(model, mesh):
    split_tensors(model, mesh[mesh.mesh_dim_names[1]])
    return model


def fsdp_and_tensor_parallel(model, mesh):
    return fsdp(tensor_parallel(model, mesh), mesh)


def train(parallelize, mesh, backend):
    torch.manual_seed(0)
    model = nn.Sequential(nn.Embedding(WORDS, WIDTH), Block(), Block(), nn.Linear(WIDTH, WORDS))
    torch.manual_seed(1 + mesh.get_local_rank(0))
    tokens = torch.randint(WORDS, (4, 13)).to(mesh.device_type)
    model = parallelize(model.to(mesh.device_type), mesh)
    # Unlike Adam, this would show a gradient that was summed where it should be averaged.
    optimizer = torch.optim.SGD(model.parameters(), lr=0.3, foreach=False)
    losses = []
    for _ in range(STEPS):
        loss = nn.functional.cross_entropy(model(tokens[:, :-1]).mT, tokens[:, 1:])
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        losses.append(loss.item())
    meshes = [each.grad.device_mesh for each in model.parameters() if isinstance(each, DTensor)]
    groups = [group for each in (mesh, *meshes) for group in each.get_all_groups()]
    assert {group.name() for group in groups} == {backend}
    return losses


def train_on_both(device, parallelize):
    mesh = init_device_mesh(device, (2, 2), mesh_dim_names=("data", "model"))
    groups = [
        dist.new_subgroups_by_enumeration(members.tolist(), backend="gloo")[0]
        for members in (mesh.mesh.T, mesh.mesh)
    ]
    # PyTorch's caches take meshes of the same ranks and names for one, whatever their backends.
    on_gloo = DeviceMesh.from_group(groups, "cpu", mesh.mesh, mesh_dim_names=("first", "second"))
    losses = train(parallelize, mesh, "meshfold")
    assert losses[-1] < losses[0] - 0.1
    assert losses == pytest.approx(train(parallelize, on_gloo, "gloo"), rel=1e-4)


@pytest.mark.parametrize(
    "parallelize", [ddp, fsdp, hybrid_fsdp, tensor_parallel, fsdp_and_tensor_parallel]
)
@pytest.mark.parametrize("device", DEVICES)
def test_losses_are_gloos(on_ranks, device, parallelize):
    on_ranks(4, train_on_both, device, parallelize)


@pytest.mark.parametrize("parallelize", [ddp, fsdp_and_tensor_parallel])
@pytest.mark.parametrize("device", DEVICES)
def test_losses_are_gloos_on_two_nodes(on_ranks, device, parallelize):
    on_ranks(4, train_on_both, device, parallelize, nodes="0011")


def redistribute(device):
    mesh = init_device_mesh(device, (4,))
    whole = torch.arange(70.0, device=device).view(7, 10)
    tensor = distribute_tensor(whole * (dist.get_rank() == 0), mesh, [Shard(0)])
    for placement in (Shard(1), Replicate(), Shard(0)):
        tensor = tensor.redistribute(mesh, [placement])
        assert isinstance(tensor, DTensor)
        assert torch.equal(tensor.full_tensor(), whole)


@pytest.mark.parametrize("device", DEVICES)
def test_uneven_dtensors_are_redistributed(on_ranks, device):
    on_ranks(4, redistribute, device)


def compile_collectives(device):
    def step(x):
        total = functional.all_reduce(x * 2, "sum", dist.group.WORLD)
        dist.all_reduce(total)
        return functional.all_gather_tensor(total + x, 0, dist.group.WORLD)

    x = torch.full((1,), float(dist.get_rank()), device=device)
    assert torch.compile(step, fullgraph=True, backend="aot_eager")(x).tolist() == [48, 49, 50, 51]


@pytest.mark.parametrize("device", DEVICES)
def test_collectives_compile(on_ranks, device):
    on_ranks(4, compile_collectives, device)
