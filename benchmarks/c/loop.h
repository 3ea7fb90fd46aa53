/* What the loops in C share. Each loop does what the Java loop of the same name does. */

#include <mpi.h>

/* The numbers of bench.Row. */
enum { WINDOW = 64, PENDING = 1000, BATCH = 100, MATRIX_WIDTH = 512 };

struct loop;

/* A loop's name, one of its turns, and what it needs before the first and after the last. In a
   turn, the root is the rank that sends, where only one does. */
struct row {
  const char *name;
  void (*turn)(struct loop *, int root);
  void (*open)(struct loop *);
  void (*close)(struct loop *);
};

/* Ends with a row that has no name. */
extern const struct row rows[];

struct loop {
  const struct row *row;
  int rank, peer;

  /* A block has `count` elements of `type`, which take `bytes`. */
  MPI_Datatype type;
  int count, bytes;
  int counts[2], displs[2];
  char *send, *recv;

  /* A message has `items` of `item_type`, within `blocks`. That is one block unless a row's `open`
     says otherwise. */
  MPI_Datatype item_type;
  int items, blocks;

  /* The sum of what the calls have answered, which Java's must equal. */
  long long answers;

  /* What some rows set up. The folder is for temporary files. */
  MPI_Op op;
  MPI_Comm comm;
  MPI_Win win;
  void *base, *exposed;
  MPI_File file;
  MPI_Request requests[PENDING];
  int pending;
  void *memory;
  char *folder;

  unsigned rewrites;
};

/* Returns the send buffer, with its first blocks rewritten. */
void *out(struct loop *, int blocks);

/* Returns the receive buffer, rewritten for a call that also sends from it. */
void *in_out(struct loop *, int blocks);

void heat_open(struct loop *);
void heat_step(struct loop *, int root);
void heat_close(struct loop *);
