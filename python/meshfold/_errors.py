"""An exception for each status of the C library. Each carries the library's message."""


class Error(RuntimeError):
    """Any failure that Meshfold reports."""


class InvalidError(Error, ValueError):
    """A bad argument or setting."""


class MismatchError(Error):
    """The ranks made different calls."""


class TimedOutError(Error, TimeoutError):
    """A rank did not arrive before the deadline."""


class PeerLostError(Error, ConnectionError):
    """A rank that was needed has died or closed its mesh."""


class AbortedError(Error):
    """A rank aborted the mesh, or was interrupted."""


class OutOfMemoryError(Error, MemoryError):
    """Out of host or device memory."""


class UnsupportedError(Error, NotImplementedError):
    """Valid, but not in this build or on this machine."""


class OperatingSystemError(Error, OSError):
    """The operating system refused something."""


class CudaError(Error):
    """The CUDA runtime or driver refused something."""


# What the extension raises, by the name of the status.
BY_STATUS: dict[str, type[Error]] = {
    "MFL_INVALID": InvalidError,
    "MFL_MISMATCH": MismatchError,
    "MFL_TIMEOUT": TimedOutError,
    "MFL_PEER_LOST": PeerLostError,
    "MFL_ABORTED": AbortedError,
    "MFL_NO_MEMORY": OutOfMemoryError,
    "MFL_UNSUPPORTED": UnsupportedError,
    "MFL_SYSTEM": OperatingSystemError,
    "MFL_CUDA_ERROR": CudaError,
}
