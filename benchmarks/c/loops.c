/* The rows in C, for two ranks. They run inside the JVMs, in turn with Java's loops. */

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "loop.h"

#define WORLD MPI_COMM_WORLD
#define TURN(name) static void name(struct loop *l, int root)
#define STEP(name) static void name(struct loop *l)

static MPI_Status status, statuses[PENDING];

/* Datatypes, operations and communicators */

static void commit(struct loop *l, int blocks, int items) {
  MPI_Type_commit(&l->item_type);
  l->blocks = blocks;
  l->items = items;
}

STEP(contiguous) {
  MPI_Type_contiguous(4, l->type, &l->item_type);
  commit(l, 1, l->count / 4);
}

STEP(vector) {
  MPI_Type_vector(l->count, 1, 2, l->type, &l->item_type);
  commit(l, 2, 1);
}

STEP(column) {
  MPI_Type_vector(l->count, 1, MATRIX_WIDTH, l->type, &l->item_type);
  commit(l, 1, 1);
}

STEP(indexed) {
  int number = l->count / 2;
  int *lengths = l->memory = calloc(2 * number, sizeof(int)), *displacements = lengths + number;
  for (int i = 0; i < number; i++) lengths[i] = 2, displacements[i] = 4 * i + i % 2;
  MPI_Type_indexed(number, lengths, displacements, l->type, &l->item_type);
  commit(l, 2, 1);
}

STEP(structure) {
  MPI_Aint displacements[] = {0, 2 * l->bytes / l->count};
  MPI_Datatype types[] = {l->type, l->type};
  MPI_Type_create_struct(2, (int[]){1, 3}, displacements, types, &l->item_type);
  commit(l, 2, l->count / 4);
}

STEP(free_type) { MPI_Type_free(&l->item_type); }

static void minloc_of(struct loop *l, MPI_Datatype pair) {
  MPI_Aint lb, extent;
  MPI_Type_get_extent(pair, &lb, &extent);
  l->item_type = pair;
  l->items = l->bytes / extent;
  l->op = MPI_MINLOC;
}

STEP(int_pairs) { minloc_of(l, MPI_2INT); }
STEP(double_ints) { minloc_of(l, MPI_DOUBLE_INT); }

/* Only Fortran's types match mpiJava's FLOAT2 and DOUBLE2. */
STEP(real_pairs) { minloc_of(l, l->type == MPI_FLOAT ? MPI_2REAL : MPI_2DOUBLE_PRECISION); }

STEP(maximum) { l->op = MPI_MAX; }

static void sum(void *invec, void *inoutvec, int *count, MPI_Datatype *type) {
  for (int i = 0; i < *count; i++) ((double *)inoutvec)[i] += ((double *)invec)[i];
}

STEP(user_op) { MPI_Op_create(sum, 1, &l->op); }
STEP(free_op) { MPI_Op_free(&l->op); }

STEP(reversed) { MPI_Comm_split(WORLD, 0, l->peer, &l->comm); }
STEP(line) { MPI_Cart_create(WORLD, 1, (int[]){2}, (int[]){0}, 0, &l->comm); }
STEP(free_comm) { MPI_Comm_free(&l->comm); }

/* Receives whose messages are sent only when the loop is closed */

static void post(struct loop *l, int number) {
  static int buffers[PENDING];
  MPI_Comm_dup(WORLD, &l->comm);
  l->pending = number;
  for (int i = 0; i < number; i++)
    MPI_Irecv(buffers + i, 1, MPI_INT, l->peer, 0, l->comm, l->requests + i);
}

STEP(post_one) { post(l, 1); }
STEP(post_all) { post(l, PENDING); }
STEP(post_all_but_one) { post(l, PENDING - 1); }

STEP(post_and_free) {
  post(l, PENDING);
  for (int i = 0; i < PENDING; i++) MPI_Request_free(l->requests + i);
}

STEP(match_pending) {
  MPI_Barrier(WORLD);
  for (int i = 0; i < l->pending; i++) MPI_Ssend(&i, 1, MPI_INT, l->peer, 0, l->comm);
  MPI_Waitall(l->pending, l->requests, statuses);
  MPI_Barrier(WORLD);
  free_comm(l);
}

/* Messages */

TURN(ping_pong) {
  if (root == l->rank) MPI_Send(out(l, l->blocks), l->items, l->item_type, l->peer, 0, WORLD);
  else MPI_Recv(l->recv, l->items, l->item_type, l->peer, 0, WORLD, &status);
}

TURN(ssend) {
  if (root == l->rank) MPI_Ssend(out(l, 1), l->count, l->type, l->peer, 0, WORLD);
  else MPI_Recv(l->recv, l->count, l->type, l->peer, 0, WORLD, &status);
}

TURN(sendrecv) {
  MPI_Sendrecv(out(l, 1), l->count, l->type, l->peer, 0, l->recv, l->count, l->type, l->peer, 0,
               WORLD, &status);
}

STEP(to_self) { l->peer = l->rank; }

TURN(sendrecv_replace) {
  MPI_Sendrecv_replace(in_out(l, 1), l->count, l->type, l->peer, 0, l->peer, 0, WORLD, &status);
}

TURN(probe) {
  if (root == l->rank) {
    MPI_Send(out(l, 1), l->count, l->type, l->peer, 0, WORLD);
  } else {
    int count;
    MPI_Probe(l->peer, 0, WORLD, &status);
    MPI_Get_count(&status, l->type, &count);
    MPI_Recv(l->recv, count, l->type, l->peer, 0, WORLD, &status);
  }
}

/* Java's loops of objects send the same data again and again. */
STEP(no_rewriting) { l->blocks = 0; }

/* Collectives */

TURN(barrier) { MPI_Barrier(WORLD); }
TURN(bcast) { MPI_Bcast(root == l->rank ? out(l, 1) : l->recv, l->count, l->type, root, WORLD); }
TURN(gather) { MPI_Gather(out(l, 1), l->count, l->type, l->recv, l->count, l->type, root, WORLD); }

TURN(scatter) {
  void *all = root == l->rank ? out(l, 2) : NULL;
  MPI_Scatter(all, l->count, l->type, l->recv, l->count, l->type, root, WORLD);
}

TURN(allgather) { MPI_Allgather(out(l, 1), l->count, l->type, l->recv, l->count, l->type, WORLD); }
TURN(alltoall) { MPI_Alltoall(out(l, 2), l->count, l->type, l->recv, l->count, l->type, WORLD); }
TURN(reduce) { MPI_Reduce(out(l, 1), l->recv, l->count, l->type, MPI_SUM, root, WORLD); }
TURN(allreduce) { MPI_Allreduce(out(l, 1), l->recv, l->items, l->item_type, l->op, WORLD); }
TURN(scan) { MPI_Scan(out(l, 1), l->recv, l->count, l->type, MPI_SUM, root ? l->comm : WORLD); }
TURN(exscan) { MPI_Exscan(out(l, 1), l->recv, l->count, l->type, MPI_SUM, root ? l->comm : WORLD); }

TURN(allreduce_in_place) {
  MPI_Allreduce(MPI_IN_PLACE, in_out(l, 1), l->count, l->type, MPI_MAX, WORLD);
}

TURN(allgather_in_place) {
  MPI_Allgather(MPI_IN_PLACE, 0, l->type, in_out(l, 2), l->count, l->type, WORLD);
}

TURN(gatherv) {
  MPI_Gatherv(out(l, 1), l->count, l->type, l->recv, l->counts, l->displs, l->type, root, WORLD);
}

TURN(scatterv) {
  void *all = root == l->rank ? out(l, 2) : NULL;
  MPI_Scatterv(all, l->counts, l->displs, l->type, l->recv, l->count, l->type, root, WORLD);
}

TURN(allgatherv) {
  MPI_Allgatherv(out(l, 1), l->count, l->type, l->recv, l->counts, l->displs, l->type, WORLD);
}

TURN(alltoallv) {
  MPI_Alltoallv(out(l, 2), l->counts, l->displs, l->type, l->recv, l->counts, l->displs, l->type,
                WORLD);
}

TURN(alltoallw) {
  int bytes[] = {0, l->bytes};
  MPI_Datatype types[] = {l->type, l->type};
  MPI_Alltoallw(out(l, 2), l->counts, bytes, types, l->recv, l->counts, bytes, types, WORLD);
}

TURN(reduce_scatter) { MPI_Reduce_scatter(out(l, 2), l->recv, l->counts, l->type, MPI_SUM, WORLD); }

TURN(reduce_scatter_block) {
  MPI_Reduce_scatter_block(out(l, 2), l->recv, l->count, l->type, MPI_SUM, WORLD);
}

TURN(neighbor_allgather) {
  MPI_Neighbor_allgather(out(l, 1), l->count, l->type, l->recv, l->count, l->type, l->comm);
}

TURN(neighbor_allgatherv) {
  MPI_Neighbor_allgatherv(out(l, 1), l->count, l->type, l->recv, l->counts, l->displs, l->type,
                          l->comm);
}

TURN(neighbor_alltoall) {
  MPI_Neighbor_alltoall(out(l, 2), l->count, l->type, l->recv, l->count, l->type, l->comm);
}

TURN(neighbor_alltoallv) {
  MPI_Neighbor_alltoallv(out(l, 2), l->counts, l->displs, l->type, l->recv, l->counts, l->displs,
                         l->type, l->comm);
}

/* Requests */

TURN(isend) {
  if (root == l->rank)
    MPI_Isend(out(l, l->blocks), l->items, l->item_type, l->peer, 0, WORLD, l->requests);
  else MPI_Irecv(l->recv, l->items, l->item_type, l->peer, 0, WORLD, l->requests);
  MPI_Wait(l->requests, &status);
}

TURN(exchange) {
  MPI_Irecv(l->recv, l->count, l->type, l->peer, 0, WORLD, l->requests);
  MPI_Isend(out(l, 1), l->count, l->type, l->peer, 0, WORLD, l->requests + 1);
  MPI_Waitall(2, l->requests, statuses);
}

STEP(window_buffers) { l->memory = calloc(WINDOW - 1, l->bytes); }

TURN(waitall) {
  void *data = out(l, 1);
  for (int i = 0; i < WINDOW; i++) {
    void *buffer = i == WINDOW - 1 ? l->recv : (char *)l->memory + i * l->bytes;
    if (l->rank == 0) MPI_Isend(data, l->count, l->type, l->peer, 0, WORLD, l->requests + i);
    else MPI_Irecv(buffer, l->count, l->type, l->peer, 0, WORLD, l->requests + i);
  }
  MPI_Waitall(WINDOW, l->requests, statuses);
  if (l->rank == 0) MPI_Recv(l->recv, 0, l->type, l->peer, 0, WORLD, &status);
  else MPI_Send(l->recv, 0, l->type, l->peer, 0, WORLD);
}

STEP(init_both) {
  MPI_Recv_init(l->recv, l->count, l->type, l->peer, 0, WORLD, l->requests);
  MPI_Send_init(l->send, l->count, l->type, l->peer, 0, WORLD, l->requests + 1);
}

STEP(free_both) {
  MPI_Request_free(l->requests);
  MPI_Request_free(l->requests + 1);
}

TURN(persistent) {
  if (root == l->rank) out(l, 1);
  MPI_Request *request = l->requests + (root == l->rank);
  MPI_Start(request);
  MPI_Wait(request, &status);
}

TURN(startall) {
  out(l, 1);
  MPI_Startall(2, l->requests);
  MPI_Waitall(2, l->requests, statuses);
}

TURN(ibarrier) {
  MPI_Ibarrier(WORLD, l->requests);
  MPI_Wait(l->requests, &status);
}

TURN(ibcast) {
  MPI_Ibcast(root == l->rank ? out(l, 1) : l->recv, l->count, l->type, root, WORLD, l->requests);
  MPI_Wait(l->requests, &status);
}

TURN(iallreduce) {
  MPI_Iallreduce(out(l, 1), l->recv, l->count, l->type, MPI_SUM, WORLD, l->requests);
  MPI_Wait(l->requests, &status);
}

TURN(ialltoallv) {
  MPI_Ialltoallv(out(l, 2), l->counts, l->displs, l->type, l->recv, l->counts, l->displs, l->type,
                 WORLD, l->requests);
  MPI_Wait(l->requests, &status);
}

TURN(test) {
  int done;
  MPI_Test(l->requests, &done, &status);
  l->answers += !done;
}

TURN(testany) {
  int index, done;
  MPI_Testany(PENDING, l->requests, &index, &done, &status);
  l->answers += !done;
}

TURN(waitany) {
  int index;
  MPI_Irecv(l->recv, l->count, l->type, l->peer, 0, WORLD, l->requests + PENDING - 1);
  MPI_Send(out(l, 1), l->count, l->type, l->peer, 0, WORLD);
  MPI_Waitany(PENDING, l->requests, &index, &status);
  l->answers += index;
}

/* Windows */

STEP(lock) {
  MPI_Barrier(WORLD);
  MPI_Win_lock_all(0, l->win);
}

/* The window's memory stands in for a buffer until the loop is closed. */
static void allocate(struct loop *l, void *buffer, int blocks) {
  l->blocks = blocks;
  l->exposed = buffer;
  MPI_Win_allocate(blocks * l->bytes, l->bytes / l->count, MPI_INFO_NULL, WORLD, &l->base, &l->win);
  memcpy(l->base, buffer, blocks * l->bytes);
  lock(l);
}

STEP(expose_send) { allocate(l, l->send, 1); }
STEP(expose_recv) { allocate(l, l->recv, 1); }
STEP(expose_batch) { allocate(l, l->recv, BATCH); }

STEP(create_win) {
  MPI_Win_create(l->recv, l->bytes, l->bytes / l->count, MPI_INFO_NULL, WORLD, &l->win);
  lock(l);
}

STEP(free_win) {
  MPI_Win_unlock_all(l->win);
  MPI_Barrier(WORLD);
  if (l->exposed) memcpy(l->exposed, l->base, l->blocks * l->bytes);
  MPI_Win_free(&l->win);
}

TURN(put) {
  void *origin = out(l, 1);
  for (int i = 0; i < l->blocks; i++)
    MPI_Put(origin, l->count, l->type, l->peer, i * l->count, l->count, l->type, l->win);
  MPI_Win_flush(l->peer, l->win);
}

TURN(get) {
  MPI_Get(l->recv, l->count, l->type, l->peer, 0, l->count, l->type, l->win);
  MPI_Win_flush(l->peer, l->win);
}

TURN(accumulate) {
  MPI_Accumulate(out(l, 1), l->count, l->type, l->peer, 0, l->count, l->type, MPI_SUM, l->win);
  MPI_Win_flush(l->peer, l->win);
}

/* Files */

TURN(file_write) { MPI_File_write_at(l->file, 0, out(l, 1), l->count, l->type, &status); }
TURN(file_read) { MPI_File_read_at(l->file, 0, l->recv, l->count, l->type, &status); }

STEP(open_file) {
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/bench-c-%d", l->folder, getpid());
  int mode = MPI_MODE_CREATE | MPI_MODE_EXCL | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE;
  int error = MPI_File_open(MPI_COMM_SELF, path, mode, MPI_INFO_NULL, &l->file);
  if (error != MPI_SUCCESS) {
    fprintf(stderr, "cannot create %s\n", path);
    MPI_Abort(WORLD, error);
  }
}

STEP(close_file) { MPI_File_close(&l->file); }

STEP(open_and_write) {
  open_file(l);
  file_write(l, 0);
}

STEP(read_and_close) {
  file_read(l, 0);
  close_file(l);
}

/* Calls that involve no other rank */

STEP(pack_buffer) { l->memory = malloc(l->bytes); }

TURN(pack) {
  MPI_Pack(out(l, 1), l->count, l->type, l->memory, l->bytes, &(int){0}, WORLD);
  MPI_Unpack(l->memory, l->bytes, &(int){0}, l->recv, l->count, l->type, WORLD);
}

TURN(rank) {
  for (int i = 0, answer; i < BATCH; i++) {
    MPI_Comm_rank(WORLD, &answer);
    l->answers += answer;
  }
}

TURN(size) {
  for (int i = 0, answer; i < BATCH; i++) {
    MPI_Comm_size(WORLD, &answer);
    l->answers += answer;
  }
}

TURN(shift) {
  int source, dest;
  MPI_Cart_shift(l->comm, 0, 1, &source, &dest);
  l->answers += (source == l->peer) + 2 * (dest == l->peer);
}

TURN(datatype) {
  free_type(l);
  vector(l);
}

STEP(use_and_free_type) {
  MPI_Sendrecv(out(l, 2), 1, l->item_type, l->rank, 0, l->recv, l->count, l->type, l->rank, 0, WORLD,
               &status);
  free_type(l);
}

TURN(reduce_local) { MPI_Reduce_local(l->send, l->recv, l->items, l->item_type, l->op); }

const struct row rows[] = {
    {"ping-pong", ping_pong},
    {"ssend", ssend},
    {"sendrecv", sendrecv},
    {"sendrecv-replace", sendrecv_replace},
    {"self", sendrecv, to_self},
    {"contiguous", ping_pong, contiguous, free_type},
    {"freed", ping_pong, post_and_free, match_pending},
    {"probe", probe},
    {"vector", ping_pong, vector, free_type},
    {"indexed", ping_pong, indexed, free_type},
    {"struct", ping_pong, structure, free_type},
    {"column", ping_pong, column, free_type},
    {"objects", ping_pong, no_rewriting},
    {"object", ping_pong, no_rewriting},
    {"object-string", ping_pong, no_rewriting},
    {"object-array", ping_pong, no_rewriting},
    {"object-list", ping_pong, no_rewriting},
    {"object-map", ping_pong, no_rewriting},
    {"object-irecv", ping_pong, no_rewriting},
    {"object-irecv-crowded", ping_pong, no_rewriting},
    {"heat", heat_step, heat_open, heat_close},
    {"noise", ping_pong},
    {"barrier", barrier},
    {"bcast", bcast},
    {"gather", gather},
    {"scatter", scatter},
    {"allgather", allgather},
    {"alltoall", alltoall},
    {"reduce", reduce},
    {"allreduce", allreduce},
    {"scan", scan, reversed, free_comm},
    {"exscan", exscan, reversed, free_comm},
    {"allreduce-in-place", allreduce_in_place},
    {"allgather-in-place", allgather_in_place},
    {"minloc", allreduce, int_pairs},
    {"minloc-double-int", allreduce, double_ints},
    {"minloc-double2", allreduce, real_pairs},
    {"gatherv", gatherv},
    {"scatterv", scatterv},
    {"allgatherv", allgatherv},
    {"alltoallv", alltoallv},
    {"alltoallw", alltoallw},
    {"reduce-scatter", reduce_scatter},
    {"reduce-scatter-block", reduce_scatter_block},
    {"neighbor-allgather", neighbor_allgather, line, free_comm},
    {"neighbor-allgatherv", neighbor_allgatherv, line, free_comm},
    {"neighbor-alltoall", neighbor_alltoall, line, free_comm},
    {"neighbor-alltoallv", neighbor_alltoallv, line, free_comm},
    {"user-op", allreduce, user_op, free_op},
    {"isend", isend},
    {"isend-vector", isend, vector, free_type},
    {"isend-column", isend, column, free_type},
    {"exchange", exchange},
    {"waitall", waitall, window_buffers},
    {"persistent", persistent, init_both, free_both},
    {"startall", startall, init_both, free_both},
    {"ibarrier", ibarrier},
    {"ibcast", ibcast},
    {"iallreduce", iallreduce},
    {"ialltoallv", ialltoallv},
    {"test", test, post_one, match_pending},
    {"testany", testany, post_all, match_pending},
    {"waitany", waitany, post_all_but_one, match_pending},
    {"put", put, expose_recv, free_win},
    {"put-create", put, create_win, free_win},
    {"get", get, expose_send, free_win},
    {"accumulate", accumulate, expose_recv, free_win},
    {"puts", put, expose_batch, free_win},
    {"file-write", file_write, open_file, read_and_close},
    {"file-read", file_read, open_and_write, close_file},
    {"pack", pack, pack_buffer},
    {"rank", rank},
    {"size", size},
    {"shift", shift, line, free_comm},
    {"datatype", datatype, vector, use_and_free_type},
    {"kernel-sum", reduce_local},
    {"kernel-max", reduce_local, maximum},
    {"kernel-minloc", reduce_local, real_pairs},
    {NULL},
};
