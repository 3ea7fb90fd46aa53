/* Rank 1 of LaunchesTest. It "sends" what rank 0 waits for after a pause, or "receives" in vain. */
#include <mpi.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  double real = 2.5;
  if (strcmp(argv[1], "receives") == 0) {
    MPI_Recv(&real, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
  sleep(2);
  MPI_Send(&real, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD);
  int sum = 2;
  MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  return MPI_Finalize();
}
