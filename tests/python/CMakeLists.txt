# The tests of the package without PyTorch.
