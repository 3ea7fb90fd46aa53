/* A rank in C: "child NUMBER" when spawned, and "mixed FILE" as rank 1 beside a Java rank. */
#include <mpi.h>
#include <stdlib.h>
#include <string.h>

static void add(void *in, void *inout, int *count, MPI_Datatype *type) {
  *(int *) inout += *(int *) in;
}

static void child(int rank, int number) {
  static int many[1 << 18];
  MPI_Comm parent, all;
  MPI_Op op;
  MPI_Comm_get_parent(&parent);
  memset(many, 1, sizeof many);
  MPI_Send(&number, 1, MPI_INT32_T, rank, 0, parent);
  MPI_Send(many, 1 << 18, MPI_INT32_T, rank, 1, parent);
  MPI_Intercomm_merge(parent, 1, &all);
  MPI_Op_create(add, 1, &op);
  MPI_Allreduce(MPI_IN_PLACE, &number, 1, MPI_INT32_T, op, all);
  MPI_Comm_free(&all);
  MPI_Comm_disconnect(&parent);
}

/* Adds one to what the Java rank puts here, and puts it back. */
static void answer(MPI_Win win, int *memory) {
  MPI_Win_fence(0, win);
  MPI_Win_fence(0, win);
  int more = *memory + 1;
  MPI_Put(&more, 1, MPI_INT32_T, 0, 0, 1, MPI_INT32_T, win);
  MPI_Win_fence(0, win);
  MPI_Win_fence(0, win);
  MPI_Win_free(&win);
}

static void mixed(const char *name) {
  _Alignas(16) int own; /* MPICH 4.0 over UCX misplaces the data of a window otherwise. */
  int *memory, seven = 7;
  MPI_Win win;
  MPI_Win_create(&own, 4, 4, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
  answer(win, &own);
  MPI_Win_allocate(4, 4, MPI_INFO_NULL, MPI_COMM_WORLD, &memory, &win);
  answer(win, memory);
  MPI_Win_allocate_shared(4, 4, MPI_INFO_NULL, MPI_COMM_WORLD, &memory, &win);
  answer(win, memory);

  MPI_File file;
  MPI_File_open(MPI_COMM_WORLD, name, MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
  MPI_File_write_at_all(file, 4, &seven, 1, MPI_INT32_T, MPI_STATUS_IGNORE);
  MPI_File_close(&file);
}

int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (strcmp(argv[1], "child") == 0) {
    child(rank, atoi(argv[2]));
  } else {
    mixed(argv[2]);
  }
  return MPI_Finalize();
}
