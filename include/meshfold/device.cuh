/* Communicating from inside your own kernels. C++17; docs/device.md is the manual.
 *
 *     __global__ void forward(mfl::Pipes pipes, const float *data, size_t bytes) {
 *         const mfl::Timeout timeout = pipes.start_timeout(5000);
 *         if (!pipes.send(mfl::ThreadGroup::block(), 1, data, bytes, timeout))
 *             return;
 *     }
 *
 * Every operation is made by all threads of a ThreadGroup together, with the same arguments. One
 * that returns false has failed the mesh, or found it failed, and does so for the whole group: the
 * kernel should return, and mfl_mesh_check says why. */
#pragma once

#include <meshfold/device/handshake.cuh>
#include <meshfold/device/pipes.cuh>
#include <meshfold/device/signal.cuh>
#include <meshfold/device/thread_group.cuh>
#include <meshfold/device/timeout.cuh>
