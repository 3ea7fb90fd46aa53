/* Counts what a Java call adds to MPI's own work, for bench.Counted. It is preloaded, and steps
   through a thread's instructions with the trap flag of x86-64, except inside the calls below. */

#include <jni.h>
#include <mpi.h>
#include <signal.h>

static volatile long long instructions, calls;
static __thread int is_counting, is_stepping;

static void on_step(int signal) { instructions++; }

/* The stack pointer first leaves the 128 bytes that the compiler may use below it. */
#define CHANGE_FLAGS(operation) \
  __asm__ volatile("lea -128(%%rsp), %%rsp; pushfq; " operation ", (%%rsp); popfq;" \
                   "lea 128(%%rsp), %%rsp" ::: "cc", "memory")

static void start_stepping(void) { CHANGE_FLAGS("orq $256"); }
static void stop_stepping(void) { CHANGE_FLAGS("andq $-257"); }

JNIEXPORT void JNICALL Java_bench_Counted_begin(JNIEnv *env, jclass owner, jboolean steps) {
  signal(SIGTRAP, on_step);
  instructions = calls = 0;
  is_counting = 1;
  if ((is_stepping = steps)) start_stepping();
}

JNIEXPORT jlong JNICALL Java_bench_Counted_end(JNIEnv *env, jclass owner) {
  stop_stepping();
  is_counting = is_stepping = 0;
  return instructions;
}

JNIEXPORT jlong JNICALL Java_bench_Counted_calls(JNIEnv *env, jclass owner) { return calls; }

#define COUNTED(name, parameters, arguments) \
  int MPI_##name parameters {                \
    stop_stepping();                         \
    calls += is_counting;                    \
    int error = PMPI_##name arguments;       \
    if (is_stepping) start_stepping();       \
    return error;                            \
  }

#define SEND const void *s, int sn, MPI_Datatype st
#define RECV void *r, int rn, MPI_Datatype rt
#define SENDV const void *s, const int *sc, const int *sd, MPI_Datatype st
#define RECVV void *r, const int *rc, const int *rd, MPI_Datatype rt
#define REDUCE const void *s, RECV, MPI_Op op
#define PEER int rank, int tag, MPI_Comm c

COUNTED(Barrier, (MPI_Comm c), (c))
COUNTED(Bcast, (RECV, int root, MPI_Comm c), (r, rn, rt, root, c))
COUNTED(Gather, (SEND, RECV, int root, MPI_Comm c), (s, sn, st, r, rn, rt, root, c))
COUNTED(Gatherv, (SEND, RECVV, int root, MPI_Comm c), (s, sn, st, r, rc, rd, rt, root, c))
COUNTED(Allgather, (SEND, RECV, MPI_Comm c), (s, sn, st, r, rn, rt, c))
COUNTED(Allgatherv, (SEND, RECVV, MPI_Comm c), (s, sn, st, r, rc, rd, rt, c))
COUNTED(Alltoall, (SEND, RECV, MPI_Comm c), (s, sn, st, r, rn, rt, c))
COUNTED(Alltoallv, (SENDV, RECVV, MPI_Comm c), (s, sc, sd, st, r, rc, rd, rt, c))
COUNTED(Allreduce, (REDUCE, MPI_Comm c), (s, r, rn, rt, op, c))
COUNTED(Scan, (REDUCE, MPI_Comm c), (s, r, rn, rt, op, c))
COUNTED(Reduce_scatter, (const void *s, void *r, const int *rc, MPI_Datatype rt, MPI_Op op, MPI_Comm c),
        (s, r, rc, rt, op, c))
COUNTED(Send, (SEND, PEER), (s, sn, st, rank, tag, c))
COUNTED(Isend, (SEND, PEER, MPI_Request *q), (s, sn, st, rank, tag, c, q))
COUNTED(Issend, (SEND, PEER, MPI_Request *q), (s, sn, st, rank, tag, c, q))
COUNTED(Irecv, (RECV, PEER, MPI_Request *q), (r, rn, rt, rank, tag, c, q))
COUNTED(Imrecv, (RECV, MPI_Message *m, MPI_Request *q), (r, rn, rt, m, q))
