"""What test_nodes.py starts on two nodes of two ranks. It leaves without destroying its groups."""

import meshfold.torch
import torch
import torch.distributed as dist

world = meshfold.torch.init()
rank = dist.get_rank()
within, _ = dist.new_subgroups_by_enumeration([[0, 1], [2, 3]])
across, _ = dist.new_subgroups_by_enumeration([[0, 2], [1, 3]])

for group, needs_network in ((within, False), (across, True), (world, True)):
    assert (group.lane(torch.device("cpu")).network is not None) == needs_network
    tensor = torch.arange(1 << 20) + rank
    dist.all_reduce(tensor, group=group)
    members = dist.get_process_group_ranks(group)
    assert torch.equal(tensor, torch.arange(1 << 20) * len(members) + sum(members))

torch.manual_seed(rank)
model = torch.nn.Linear(4, 1)
parallel = torch.nn.parallel.DistributedDataParallel(model)
parallel(torch.full((1, 4), float(rank))).backward()
assert model.weight.grad.tolist() == [[1.5] * 4]
