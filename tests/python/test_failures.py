import os
import pickle
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import meshfold
import numpy as np
import pytest
from test_collectives import OnlyDLPack
from threads import on_ranks

X = np.ones((4, 2), np.float32)
READ_ONLY = np.frombuffer(X.tobytes(), np.float32)

MISTAKES = {
    "out is read-only": lambda mesh: mesh.all_reduce(X, out=READ_ONLY),
    r"out\[0\] is read-only": lambda mesh: mesh.all_reduce_many([X], out=[bytes(32)]),
    "is read-only": lambda mesh: mesh.all_reduce(X[0, 0], out=X[0, 1]),
    "the array is not contiguous": lambda mesh: mesh.all_reduce(X.T),
    "out is not contiguous": lambda mesh: mesh.all_reduce(X, out=OnlyDLPack(X.copy().T)),
    "is a list; need an array": lambda mesh: mesh.all_reduce([1.0]),
    "complex64 is not supported": lambda mesh: mesh.all_reduce(X.astype(np.complex64)),
    ">f4 is not supported": lambda mesh: mesh.all_reduce(X.astype(">f4")),
    r"out is float32\[4,2\]; need float32\[8,2\]": lambda mesh: mesh.all_gather(X, out=X.copy()),
    r"out is int32\[4,2\]": lambda mesh: mesh.all_reduce(X, out=X.astype(np.int32)),
    "op is 'add'": lambda mesh: mesh.all_reduce(X, "add"),
    "not defined for dtype f32": lambda mesh: mesh.all_reduce(X, "xor"),
    "root is 2": lambda mesh: mesh.broadcast(X, root=2),
    "does not divide among 2": lambda mesh: mesh.reduce_scatter(X[:3]),
    "need 2 counts": lambda mesh: mesh.all_to_all_v(X, [5, -1], [2, 2]),
    "at least one element": lambda mesh: mesh.all_to_all_v(X[:, :0], [2, 2], [2, 2]),
    "in place of a list": lambda mesh: mesh.permute(X, [(0, 1)]),
    "a target is 7": lambda mesh: mesh.permute([X], [(0, 7)]),
    "the mesh is on the CPU": lambda mesh: mesh.barrier(stream=4096),
}


@pytest.mark.parametrize("message", MISTAKES)
def test_a_mistake_is_named_and_takes_its_turn(message):
    def body(mesh):
        with pytest.raises(meshfold.InvalidError, match=message):
            MISTAKES[message](mesh)
        assert mesh.all_reduce(X).sum() == 16  # all refused, so the mesh is unharmed
        if mesh.rank == 0:
            with pytest.raises(ValueError, match=message):
                MISTAKES[message](mesh)
        else:
            with pytest.raises(meshfold.MismatchError, match="rank 0"):
                mesh.all_reduce(X)

    on_ranks(2, body)


@pytest.mark.parametrize(
    ("shape", "message"), [((2, -1), "sizes of 0 or more"), (2**70, "no memory can hold")]
)
def test_a_bad_allocation_ends_the_peers_wait(shape, message):
    first, second = meshfold.Mesh.create_all(2)
    with pytest.raises(meshfold.InvalidError, match=message):
        first.zeros(shape)
    with pytest.raises(meshfold.AbortedError, match=message):
        second.barrier()


def test_a_shape_is_a_text_or_a_number():
    assert meshfold.Mesh(1).group("x").size == 1
    with pytest.raises(TypeError, match=r"got .*dict.*; need .*str"):
        meshfold.Mesh({"x": 1})


def test_a_timeout_names_the_rank_and_survives_pickling():
    first, _second = meshfold.Mesh.create_all(2, timeout=0.5)
    with pytest.raises(TimeoutError, match=r"rank 1 did not arrive within 0\.5 s") as caught:
        first.barrier()
    copy = pickle.loads(pickle.dumps(caught.value))
    assert isinstance(copy, meshfold.TimedOutError) and str(copy) == str(caught.value)


def test_a_peer_that_closes_is_lost():
    first, second = meshfold.Mesh.create_all(2)
    group = second.group("x")
    second.close()
    with pytest.raises(meshfold.PeerLostError, match="rank 1"):
        first.barrier()
    for use in (second.barrier, group.barrier, second.request, lambda: second.zeros(1)):
        with pytest.raises(meshfold.InvalidError, match="closed"):
            use()


def test_closing_ends_the_wait_of_another_thread():
    first, second = meshfold.Mesh.create_all(2)
    with ThreadPoolExecutor(1) as thread:
        exchange = thread.submit(first.send_recv, [(X, 1)], [(X.copy(), 1)])
        second.recv(X.copy(), 0)  # so the other thread is within its call
        first.close()
        with pytest.raises(meshfold.AbortedError, match="closed during a call"):
            exchange.result()


@pytest.mark.parametrize("started", [False, True])
def test_ctrl_c_ends_a_wait_and_tells_the_peers(started):
    first, second = meshfold.Mesh.create_all(2, timeout=60)
    request = first.request() if started else None

    def press():
        second.recv(X.copy(), 0)
        os.kill(os.getpid(), signal.SIGINT)

    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    presser = threading.Thread(target=press)
    presser.start()
    with pytest.raises(KeyboardInterrupt):
        first.send_recv([(X, 1)], [(X.copy(), 1)], stream=request)
        request.finish()
    presser.join()
    signal.signal(signal.SIGINT, inherited)
    if not started:  # a started call may have been interrupted before anything waited for it
        with pytest.raises(meshfold.AbortedError, match="rank 0"):
            second.check()
    second.abort()


def test_a_forked_child_leaves_the_mesh_to_its_parent():
    script = """if True:
        import os, sys, numpy, meshfold
        with meshfold.Mesh() as mesh:
            shared = mesh.zeros(4) + 1
            if not os.fork():
                sys.exit()
            os.wait()
            mesh.barrier()
            assert mesh.all_reduce(shared).sum() == 8
    """
    command = ["-m", "meshfold", "launch", "-n", "2", "--", sys.executable, "-c", script]
    subprocess.run([sys.executable, *command], check=True, timeout=120)


def test_a_forked_child_can_make_no_call():
    first, second = meshfold.Mesh.create_all(2, timeout=5)
    if not (child := os.fork()):
        refused = 0
        for call in (first.barrier, lambda: first.send(X, 1), lambda: first.group([0])):
            try:
                call()
            except meshfold.Error as error:
                refused += "forked from" in str(error)
        os._exit(refused)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 3
    second.check()


def test_a_signal_handler_cannot_wait_behind_the_call_that_it_interrupts():
    first, second = meshfold.Mesh.create_all(2, timeout=60)
    request, handled = first.request(), threading.Event()

    def handle(*_):
        handled.set()
        for wait in (first.barrier, lambda: first.recv(X.copy(), 1), request.finish):
            with pytest.raises(meshfold.InvalidError, match="signal handler"):
                wait()
        meshfold.Mesh().barrier()

    def answer():
        second.recv(X.copy(), 0)  # so the main thread is within its call
        os.kill(os.getpid(), signal.SIGUSR1)
        handled.wait()
        second.send(X, 0)

    inherited = signal.signal(signal.SIGUSR1, handle)
    first.barrier(stream=request)
    with ThreadPoolExecutor(1) as peer:
        peer.submit(answer)
        first.send_recv([(X, 1)], [(X.copy(), 1)])
    signal.signal(signal.SIGUSR1, inherited)
    second.barrier()
    request.finish()


def test_a_request_keeps_its_group():
    first, second = meshfold.Mesh.create_all(2, timeout=5)
    request, theirs = first.request(), second.group([0, 1])
    arrived = first.group([0, 1]).recv(np.zeros_like(X), 1, stream=request)
    theirs.send(X, 0)
    request.finish()
    assert (arrived == X).all()


def test_an_exception_does_not_wait_for_started_calls():
    first, second = meshfold.Mesh.create_all(2, timeout=5)
    request = first.request()
    with pytest.raises(KeyError), first:
        first.barrier(stream=request)
        raise KeyError
    with pytest.raises(meshfold.AbortedError, match=r"rank 0 .* KeyError"):
        second.check()


def test_an_uncaught_exception_does_not_either():
    script = """if True:
        import meshfold
        first, second = meshfold.Mesh.create_all(2, timeout=0)
        first.barrier(stream=(request := first.request()))
        second.recv(bytearray(1), 0, stream=(other := second.request()))
        raise KeyError
    """
    ended = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=60)
    assert ended.returncode == 1 and ended.stderr.endswith(b"KeyError\n")
