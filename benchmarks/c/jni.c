/* Runs the loops of loops.c for bench.CLoop, on buffers that Java fills and checks. */

#include <jni.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "loop.h"

/* The numbers of bench.Data. */
enum { CACHE_LINE_BYTES = 64, VALUES = 16 };

#define REWRITE(T) \
  for (int at = 0; at < bytes; at += CACHE_LINE_BYTES) *(T *)(data + at) = (T)value

/* Writes one element in each cache line, as a program does between its messages. */
static char *rewrite(struct loop *l, char *data, int blocks) {
  int value = (l->rank + l->rewrites++) % VALUES, bytes = blocks * l->bytes;
  if (l->type == MPI_DOUBLE) REWRITE(double);
  else if (l->type == MPI_INT32_T) REWRITE(int32_t);
  else if (l->type == MPI_INT8_T) REWRITE(int8_t);
  else if (l->type == MPI_INT16_T) REWRITE(int16_t);
  else REWRITE(float);
  return data;
}

void *out(struct loop *l, int blocks) { return rewrite(l, l->send, blocks); }

void *in_out(struct loop *l, int blocks) { return rewrite(l, l->recv, blocks); }

static char *copy_of(JNIEnv *env, jstring string) {
  const char *chars = (*env)->GetStringUTFChars(env, string, NULL);
  char *copy = strdup(chars);
  (*env)->ReleaseStringUTFChars(env, string, chars);
  return copy;
}

static const struct row *row_named(JNIEnv *env, jstring string) {
  char *name = copy_of(env, string);
  const struct row *row = rows;
  while (row->name && strcmp(row->name, name)) row++;
  free(name);
  return row->name ? row : NULL;
}

static MPI_Datatype type_named(JNIEnv *env, jstring string) {
  char *name = copy_of(env, string);
  MPI_Datatype type = !strcmp(name, "BYTE")    ? MPI_INT8_T
                      : !strcmp(name, "SHORT") ? MPI_INT16_T
                      : !strcmp(name, "INT")   ? MPI_INT32_T
                      : !strcmp(name, "FLOAT") ? MPI_FLOAT
                                               : MPI_DOUBLE;
  free(name);
  return type;
}

JNIEXPORT jlong JNICALL Java_bench_CLoop_open(JNIEnv *env, jclass owner, jstring name,
                                              jstring element, jint count, jobject send,
                                              jobject recv, jstring folder) {
  const struct row *row = row_named(env, name);
  if (!row) {
    jclass error = (*env)->FindClass(env, "java/lang/IllegalArgumentException");
    return (*env)->ThrowNew(env, error, "loops.c has no loop with this row's name");
  }
  struct loop *l = calloc(1, sizeof *l);
  l->row = row;
  MPI_Comm_rank(MPI_COMM_WORLD, &l->rank);
  l->peer = 1 - l->rank;
  l->type = l->item_type = type_named(env, element);
  l->count = l->items = l->counts[0] = l->counts[1] = l->displs[1] = count;
  MPI_Type_size(l->type, &l->bytes);
  l->bytes *= count;
  l->blocks = 1;
  l->op = MPI_SUM;
  l->send = (*env)->GetDirectBufferAddress(env, send);
  l->recv = (*env)->GetDirectBufferAddress(env, recv);
  l->folder = copy_of(env, folder);
  if (row->open) row->open(l);
  return (jlong)l;
}

JNIEXPORT void JNICALL Java_bench_CLoop_run(JNIEnv *env, jclass owner, jlong handle, jint turns) {
  struct loop *l = (struct loop *)handle;
  for (int i = 0; i < turns; i++) l->row->turn(l, i & 1);
}

JNIEXPORT jlong JNICALL Java_bench_CLoop_close(JNIEnv *env, jclass owner, jlong handle) {
  struct loop *l = (struct loop *)handle;
  if (l->row->close) l->row->close(l);
  jlong answers = l->answers;
  free(l->memory);
  free(l->folder);
  free(l);
  return answers;
}

JNIEXPORT jint JNICALL Java_bench_CWorld_init(JNIEnv *env, jclass owner) {
  int rank;
  MPI_Init(NULL, NULL);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

JNIEXPORT void JNICALL Java_bench_CWorld_finish(JNIEnv *env, jobject world) { MPI_Finalize(); }

JNIEXPORT jdouble JNICALL Java_bench_CWorld_max(JNIEnv *env, jobject world, jdouble number) {
  MPI_Allreduce(MPI_IN_PLACE, &number, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return number;
}
