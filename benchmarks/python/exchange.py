"""Exchanges numpy records between two ranks, as bench.TypedRank does, and prints median times.

It does so in two ways: as it is usually written, and tuned. Arguments: records a rank, and rounds.
"""

import sys

import numpy as np
from mpi4py import MPI
from mpi4py.util.dtlib import from_numpy_dtype

comm = MPI.COMM_WORLD
PARTICLE = np.dtype([("x", "f8"), ("y", "f8"), ("z", "f8"), ("id", "i8")])
STRUCT = from_numpy_dtype(PARTICLE).Commit()


def all_to_all(outgoing, counts, datatype, units):
    got = np.empty_like(counts)
    comm.Alltoall(counts, got)
    incoming = np.empty(got.sum(), PARTICLE)
    comm.Alltoallv([outgoing, counts * units, datatype], [incoming, got * units, datatype])
    return incoming


def usual(particles):
    owners = (particles["x"] * comm.size).astype(int)
    outgoing = particles[np.argsort(owners, kind="stable")]
    return all_to_all(outgoing, np.bincount(owners, minlength=comm.size), STRUCT, 1)


def tuned(particles):
    """Keys of 16 bits get a radix sort, take() copies whole records, and MPI sees only bytes."""
    owners = (particles["x"] * comm.size).astype(np.int16)
    outgoing = particles.take(np.argsort(owners, kind="stable"))
    counts = np.bincount(owners, minlength=comm.size)
    return all_to_all(outgoing, counts, MPI.BYTE, PARTICLE.itemsize)


count, rounds = map(int, sys.argv[1:])
own = np.zeros(count, PARTICLE)
own["x"] = np.random.default_rng(comm.rank).random(count)
for exchange in usual, tuned:
    times = []
    for _ in range(rounds):
        comm.Barrier()
        start = MPI.Wtime()
        arrived = exchange(own)
        times.append(MPI.Wtime() - start)
    assert comm.allreduce(len(arrived)) == count * comm.size
    if comm.rank == 0:
        print(f"mpi4py and numpy, {exchange.__name__}\t{np.median(times) * 1e9}")
