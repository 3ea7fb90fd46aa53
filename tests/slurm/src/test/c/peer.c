/* A rank in C beside those of Courses. It takes any message that it finds, and joins their sum. */
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank, sum = 1, found;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
  printf("%d of %d%s\n", rank, sum, found ? ", with a stray message" : "");
  fflush(stdout);
  /* The other ranks may end the job instead of joining this. */
  MPI_Barrier(MPI_COMM_WORLD);
  return MPI_Finalize();
}
