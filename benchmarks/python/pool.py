"""The rows of bench.PoolRank on mpi4py.futures. Each line has a row's name and its tasks a second."""

import statistics
import time

import numpy
from mpi4py import MPI
from mpi4py.futures import MPICommExecutor

WARM_UP_SECONDS = 0.3
SAMPLES = 7
MIB = 1 << 20


def empty(number):
    return number


def doubles(number):
    return numpy.full(MIB // 8, float(number))


def measure(name, tasks, work):
    def rate():
        start = time.perf_counter()
        results = work(range(tasks))
        seconds = time.perf_counter() - start
        assert len(results) == tasks
        return tasks / seconds

    end = time.perf_counter() + WARM_UP_SECONDS
    while time.perf_counter() < end:
        rate()
    print("rate", name, statistics.median(rate() for _ in range(SAMPLES)), sep="\t")


with MPICommExecutor(MPI.COMM_WORLD) as pool:
    if pool is not None:
        measure("MAP", 1000, lambda inputs: list(pool.map(empty, inputs)))
        measure("SUBMIT", 1000, lambda inputs: [f.result() for f in [pool.submit(empty, i) for i in inputs]])
        measure("ONE_BY_ONE", 200, lambda inputs: [pool.submit(empty, i).result() for i in inputs])
        measure("LARGE_RESULTS", 32, lambda inputs: list(pool.map(doubles, inputs)))
