"""Plays ping-pong with the objects of bench.Payload, and prints each one's microseconds."""

import statistics
import time

from mpi4py import MPI

MANY = 10_000
ROUNDS = 21
SAMPLE_SECONDS = 0.005


class Particle:
    def __init__(self, number: int) -> None:
        self.id = number
        self.x, self.y, self.z = 1.0 * number, 2.0 * number, 3.0 * number


PAYLOADS: dict[str, object] = {
    "object": Particle(1),
    "object-string": "a string with the key 12345678",
    "object-array": [Particle(i) for i in range(MANY)],
    "object-list": [i / 7 for i in range(MANY)],
    "object-map": {f"key{i}": 1 << 20 | i for i in range(MANY)},
    "objects": [[i / 7 + j for i in range(512)] for j in range(512)],
}


def seconds_per_message(payload: object, pairs: int) -> float:
    world = MPI.COMM_WORLD
    send, recv, rank = world.send, world.recv, world.rank
    world.Barrier()
    start = time.perf_counter()
    for _ in range(pairs):
        if rank == 0:
            send(payload, 1)
            recv(None, 1)
        else:
            recv(None, 0)
            send(payload, 0)
    return world.bcast((time.perf_counter() - start) / pairs / 2)


for name, payload in PAYLOADS.items():
    pairs = 1 + int(SAMPLE_SECONDS / 2 / seconds_per_message(payload, 4))
    seconds = statistics.median(seconds_per_message(payload, pairs) for _ in range(ROUNDS))
    if MPI.COMM_WORLD.rank == 0:
        print(f"time\t{name}\t{seconds * 1e6}")
