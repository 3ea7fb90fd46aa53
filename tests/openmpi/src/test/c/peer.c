/* The C half of MixedJobTest: a plain MPI program that knows nothing of Java. */
#include <assert.h>
#include <mpi.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#define WORLD MPI_COMM_WORLD
enum { LARGE = 1 << 18, MOST = 100000 };

static int rank, size, partner;

#define INCREMENT(type, datatype, tag, expected)                           \
  do {                                                                     \
    type value;                                                            \
    MPI_Recv(&value, 1, datatype, partner, tag, WORLD, MPI_STATUS_IGNORE); \
    assert(value == (expected));                                           \
    value++;                                                               \
    MPI_Send(&value, 1, datatype, partner, tag, WORLD);                    \
  } while (0)

static void exchange_primitives(void) {
  INCREMENT(int8_t, MPI_INT8_T, 0, -3);
  INCREMENT(uint16_t, MPI_UINT16_T, 1, 40000);
  INCREMENT(short, MPI_SHORT, 2, -300);
  INCREMENT(int, MPI_INT, 3, -70000);
  INCREMENT(int64_t, MPI_INT64_T, 4, INT64_C(1) << 40);
  INCREMENT(float, MPI_FLOAT, 5, 1.5f);
  INCREMENT(double, MPI_DOUBLE, 6, -2.25);
  INCREMENT(uint8_t, MPI_UINT8_T, 7, 0);
}

struct particle {
  bool is_live;
  double mass;
  enum { ION, ELECTRON } kind;
  struct {
    float x, y;
  } at;
};

static void exchange_records(void) {
  const MPI_Aint starts[] = {offsetof(struct particle, is_live), offsetof(struct particle, mass),
                             offsetof(struct particle, kind), offsetof(struct particle, at)};
  const MPI_Datatype members[] = {MPI_UINT8_T, MPI_DOUBLE, MPI_INT, MPI_FLOAT};
  MPI_Datatype type;
  MPI_Type_create_struct(4, (int[]) {1, 1, 1, 2}, starts, members, &type);
  MPI_Type_commit(&type);
  struct particle two[2];
  MPI_Recv(two, 2, type, partner, 0, WORLD, MPI_STATUS_IGNORE);
  assert(two[0].is_live && two[0].mass == 1.5 && two[0].kind == ELECTRON && two[0].at.y == 3);
  assert(!two[1].is_live && two[1].mass == -4 && two[1].kind == ION && two[1].at.x == 5);
  two[1].mass = sizeof two[1];
  two[1].kind = ELECTRON;
  MPI_Send(&two[1], 1, type, partner, 0, WORLD);
  MPI_Type_free(&type);
  double sum = 0.5;
  MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, WORLD);
  assert(sum == 0.75 * size);
}

static void exchange_large_messages(void) {
  static int data[LARGE];
  for (int sign = 1; sign >= -1; sign -= 2) {
    MPI_Recv(data, LARGE, MPI_INT, partner, 0, WORLD, MPI_STATUS_IGNORE);
    for (int i = 0; i < LARGE; i++) {
      assert(data[i] == sign * i);
      data[i] = -data[i];
    }
    MPI_Send(data, LARGE, MPI_INT, partner, 0, WORLD);
  }
  /* The partner has too little room for these. */
  for (int i = 0; i < 6; i++) MPI_Send(data, LARGE, MPI_INT, partner, 1, WORLD);
}

static void reduce(int count) {
  static double own[MOST], result[MOST];
  static struct { double value; int index; } pairs[MOST];
  for (int i = 0; i < count; i++) {
    pairs[i].value = own[i] = i + (i % size == rank ? 0.5 : 0);
    pairs[i].index = rank;
  }
  MPI_Allreduce(own, result, count, MPI_DOUBLE, MPI_SUM, WORLD);
  for (int i = 0; i < count; i++) assert(result[i] == size * i + 0.5);
  MPI_Allreduce(own, result, count, MPI_DOUBLE, MPI_MAX, WORLD);
  for (int i = 0; i < count; i++) assert(result[i] == i + 0.5);
  MPI_Reduce(own, result, count, MPI_DOUBLE, MPI_SUM, size - 1, WORLD);
  for (int i = 0; i < count && rank == size - 1; i++) assert(result[i] == size * i + 0.5);
  static int16_t narrow[MOST];
  for (int i = 0; i < count; i++) narrow[i] = 3;
  MPI_Allreduce(MPI_IN_PLACE, narrow, count, MPI_INT16_T, MPI_SUM, WORLD);
  for (int i = 0; i < count; i++) assert(narrow[i] == 3 * size);
  MPI_Allreduce(MPI_IN_PLACE, pairs, count, MPI_DOUBLE_INT, MPI_MAXLOC, WORLD);
  for (int i = 0; i < count; i++) assert(pairs[i].value == i + 0.5 && pairs[i].index == i % size);
}

static void add(void *in, void *inout, int *count, MPI_Datatype *type) {
  for (int i = 0; i < *count; i++) ((int *) inout)[i] += ((int *) in)[i];
}

static void reduce_by_own_function(void) {
  MPI_Op op;
  MPI_Request request;
  int sum = 1;
  MPI_Op_create(add, 1, &op);
  MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, op, WORLD);
  MPI_Iallreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, op, WORLD, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  assert(sum == size * size);
}

/* For two ranks. The partner has room for two ints. */
static void send_too_much(void) {
  static int data[5000];
  MPI_Request request;
  MPI_Bcast(data, 5000, MPI_INT, rank, WORLD);
  MPI_Scatter(data, 2500, MPI_INT, MPI_IN_PLACE, 0, MPI_INT, rank, WORLD);
  MPI_Gatherv(data, 5000, MPI_INT, NULL, NULL, NULL, MPI_INT, partner, WORLD);
  MPI_Ibcast(data, 5000, MPI_INT, rank, WORLD, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv) {
  const int counts[] = {1, 3, 300, 5000, MOST};
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(WORLD, &rank);
  MPI_Comm_size(WORLD, &size);
  partner = rank - size / 2;
  exchange_primitives();
  exchange_records();
  exchange_large_messages();
  for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) reduce(counts[i]);
  reduce_by_own_function();
  if (argc > 1) send_too_much();
  MPI_Finalize();
  printf("c done\n");
  return 0;
}
