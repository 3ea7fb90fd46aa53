/* The loops of the benchmarks in C, for two ranks. As a library they run inside the JVMs, in turn
   with Java's. As a program they time MPI_Init and a ping-pong by themselves. */

#include <jni.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* The order is that of bench.Pattern. */
enum pattern { PING_PONG, ALLREDUCE, BCAST, SCATTER, RATE, COLUMN, COLUMN_NONBLOCKING, INT_SUM };
enum { WINDOW = 64, SIDE = 2048, LARGEST = SIDE * SIDE };

static double *block(int index) {
  static double *blocks[6];
  if (!blocks[index]) {
    blocks[index] = malloc(LARGEST * sizeof(double));
    for (int i = 0; i < LARGEST; i++) blocks[index][i] = i;
  }
  return blocks[index];
}

static MPI_Datatype column(void) {
  static MPI_Datatype type;
  static int made;
  if (!made++) {
    MPI_Type_vector(SIDE, 1, SIDE, MPI_DOUBLE, &type);
    MPI_Type_commit(&type);
  }
  return type;
}

static void rate(int rank, double *data) {
  MPI_Request requests[WINDOW];
  static MPI_Status statuses[WINDOW];
  for (int i = 0; i < WINDOW; i++) {
    if (rank == 0) MPI_Isend(data + i, 1, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD, requests + i);
    else MPI_Irecv(data + i, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, requests + i);
  }
  MPI_Waitall(WINDOW, requests, statuses);
  if (rank == 0) MPI_Recv(data, 0, MPI_DOUBLE, 1, 1, MPI_COMM_WORLD, statuses);
  else MPI_Send(data, 0, MPI_DOUBLE, 0, 1, MPI_COMM_WORLD);
}

/* One iteration has a turn for each rank. `set` chooses the buffers. With `copies`, MPI gets
   copies of them: one plain copy on each side. */
static void run(enum pattern pattern, int count, int iterations, int set, int copies) {
  double *from = block(2 * set), *into = block(2 * set + 1);
  double *out = copies ? block(4) : from, *in = copies ? block(5) : into;
  size_t bytes = copies ? count * sizeof(double) : 0;
  MPI_Comm world = MPI_COMM_WORLD;
  MPI_Status status;
  MPI_Request request;
  int rank;
  MPI_Comm_rank(world, &rank);
  for (int turn = 0; turn < 2 * iterations; turn++) {
    int root = turn & 1, gives = root == rank, gets = !gives;
    if (copies && (gives || pattern == ALLREDUCE)) memcpy(out, from, pattern == SCATTER ? 2 * bytes : bytes);
    switch (pattern) {
      case PING_PONG:
        if (gives) MPI_Send(out, count, MPI_DOUBLE, 1 - rank, 0, world);
        else MPI_Recv(in, count, MPI_DOUBLE, 1 - rank, 0, world, &status);
        break;
      case ALLREDUCE:
        MPI_Allreduce(out, in, count, MPI_DOUBLE, MPI_SUM, world);
        gets = 1;
        break;
      case BCAST:
        MPI_Bcast(gives ? out : in, count, MPI_DOUBLE, root, world);
        break;
      case SCATTER:
        MPI_Scatter(out, count, MPI_DOUBLE, in, count, MPI_DOUBLE, root, world);
        gets = 1;
        break;
      case RATE:
        rate(rank, rank == 0 ? out : in);
        break;
      case COLUMN:
        if (gives) MPI_Send(out, 1, column(), 1 - rank, 0, world);
        else MPI_Recv(in, 1, column(), 1 - rank, 0, world, &status);
        break;
      case COLUMN_NONBLOCKING:
        if (gives) MPI_Isend(out, 1, column(), 1 - rank, 0, world, &request);
        else MPI_Irecv(in, 1, column(), 1 - rank, 0, world, &request);
        MPI_Wait(&request, &status);
        break;
      case INT_SUM:
        MPI_Reduce_local(out, in, 2 * count, MPI_INT32_T, MPI_SUM);
        break;
    }
    if (copies && gets) memcpy(into, in, bytes);
  }
}

JNIEXPORT void JNICALL Java_bench_Baseline_run(JNIEnv *env, jclass owner, jint pattern, jint count,
                                               jint iterations, jint set, jboolean copies) {
  (void)env, (void)owner;
  run(pattern, count, iterations, set, copies);
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1e9 + time.tv_nsec;
}

/* Prints the nanoseconds of MPI_Init, then of one way of a ping-pong for each count given. */
int main(int argc, char **argv) {
  int level, rank;
  double start = now();
  MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &level);
  double init = now() - start;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 0) printf("time %.0f\n", init);
  for (int i = 1; i < argc; i++) {
    int count = atoi(argv[i]), iterations = 4 + 4000000 / (count + 200);
    run(PING_PONG, count, iterations / 4, 0, 0);
    start = now();
    run(PING_PONG, count, iterations, 0, 0);
    if (rank == 0) printf("time %.1f\n", (now() - start) / iterations / 2);
  }
  return MPI_Finalize();
}
