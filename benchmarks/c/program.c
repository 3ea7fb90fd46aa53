/* A program without Java, for two ranks. It prints the nanoseconds of MPI_Init, and then of one way
   of a ping-pong for each number of bytes given. */

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1e9 + time.tv_nsec;
}

static void ping_pong(int rank, char *send, char *recv, int bytes, int turns) {
  MPI_Status status;
  for (int turn = 0; turn < turns; turn++) {
    if (turn % 2 == rank) MPI_Send(send, bytes, MPI_BYTE, 1 - rank, 0, MPI_COMM_WORLD);
    else MPI_Recv(recv, bytes, MPI_BYTE, 1 - rank, 0, MPI_COMM_WORLD, &status);
  }
}

int main(int argc, char **argv) {
  int level, rank;
  double start = now();
  MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &level);
  double init = now() - start;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 0) printf("time %.0f\n", init);
  for (int i = 1; i < argc; i++) {
    int bytes = atoi(argv[i]), turns = 8 * (1 + 8000000 / (bytes + 1600));
    char *send = memset(malloc(2 * bytes), 1, 2 * bytes), *recv = send + bytes;
    ping_pong(rank, send, recv, bytes, turns / 4);
    start = now();
    ping_pong(rank, send, recv, bytes, turns);
    if (rank == 0) printf("time %.1f\n", (now() - start) / turns);
    free(send);
  }
  return MPI_Finalize();
}
