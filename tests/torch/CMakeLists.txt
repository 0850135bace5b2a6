# The tests of meshfold.torch.
meshfold_pytest(torch_collectives test_collectives.py)
meshfold_pytest(torch_cuda test_cuda.py LABELS gpu)
meshfold_pytest(torch_failures test_failures.py)
meshfold_pytest(torch_startup test_startup.py)
meshfold_pytest(torch_torchrun test_torchrun.py)
meshfold_pytest(torch_training test_training.py)
