# The tests of meshfold.torch.
