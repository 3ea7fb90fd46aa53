/* The step of examples/mpijava/Heat.java on two ranks, each with half of the rows. */

#include <stdlib.h>

#include "loop.h"

enum { COLUMNS = 480, ROWS = COLUMNS / 2, STRIDE = COLUMNS + 2, CELLS = (ROWS + 2) * STRIDE };
#define AT(y, x) ((y) * STRIDE + (x))

static double *cells, *next;
static MPI_Datatype row, column;
static int up, down;

static void shift(MPI_Datatype shape, int edge, int dest, int halo, int source) {
  MPI_Status status;
  MPI_Sendrecv(cells + edge, 1, shape, dest, 0, cells + halo, 1, shape, source, 0, MPI_COMM_WORLD, &status);
}

/* Answers with the cell in the inner corner, in millionths. */
void heat_step(struct loop *l, int root) {
  shift(row, AT(ROWS, 1), down, AT(0, 1), up);
  shift(row, AT(1, 1), up, AT(ROWS + 1, 1), down);
  shift(column, AT(1, COLUMNS), MPI_PROC_NULL, AT(1, 0), MPI_PROC_NULL);
  shift(column, AT(1, 1), MPI_PROC_NULL, AT(1, COLUMNS + 1), MPI_PROC_NULL);
  double *old = cells;
  for (int y = 1; y <= ROWS; y++) {
    double left = old[AT(y, 0)], here = old[AT(y, 1)];
    for (int i = AT(y, 1), end = i + COLUMNS; i < end; i++) {
      double right = old[i + 1];
      next[i] = here + 0.2 * (old[i - STRIDE] + old[i + STRIDE] + left + right - 4 * here);
      left = here;
      here = right;
    }
  }
  cells = next;
  next = old;
  l->answers += (long long)(1e6 * cells[AT(l->rank == 0 ? ROWS : 1, 1)] + 0.5);
}

/* Starts from a warm plate. */
void heat_open(struct loop *l) {
  cells = l->memory = calloc(2 * CELLS, sizeof(double));
  next = cells + CELLS;
  for (int i = 0; i < ROWS * COLUMNS; i++) cells[AT(1 + i / COLUMNS, 1 + i % COLUMNS)] = 50 + 50 * l->rank;
  up = l->rank == 1 ? 0 : MPI_PROC_NULL;
  down = l->rank == 0 ? 1 : MPI_PROC_NULL;
  MPI_Type_contiguous(COLUMNS, MPI_DOUBLE, &row);
  MPI_Type_vector(ROWS, 1, STRIDE, MPI_DOUBLE, &column);
  MPI_Type_commit(&row);
  MPI_Type_commit(&column);
}

void heat_close(struct loop *l) {
  MPI_Type_free(&row);
  MPI_Type_free(&column);
}
