package bench;

import static bench.Api.MPIJAVA;
import static bench.Api.OPENMPI;
import static bench.Size.LARGE;
import static bench.Size.MIDDLE;
import static bench.Size.SMALL;
import static bench.Storage.ADJACENT;
import static bench.Storage.BYTE;
import static bench.Storage.DIRECT;
import static bench.Storage.DOUBLE;
import static bench.Storage.FLOAT;
import static bench.Storage.HEAP;
import static bench.Storage.INT;
import static bench.Storage.SEGMENT;
import static bench.Storage.SHORT;
import static bench.Storage.SLICE;
import static bench.Target.ANY;
import static bench.Target.DATATYPE;
import static bench.Target.DERIVED;
import static bench.Target.FILES;
import static bench.Target.MESSAGES;
import static bench.Target.NONE;
import static bench.Target.ONE_SIDED;
import static bench.Target.PACK;
import static bench.Target.PROBE;
import static bench.Target.PUTS;
import static bench.Target.RANK;
import static bench.Target.REQUESTS;
import static bench.Target.SHIFT;
import static bench.Target.TEST;
import static bench.Target.USER_OP;
import static bench.Target.VIRTUAL_ALLREDUCE;
import static bench.Target.VIRTUAL_PUT;
import static bench.Target.V_FORMS;

import java.util.ArrayList;
import java.util.List;

/**
 * The list of rows. A new one needs a line here, a loop of the same name in {@code c/loops.c}, and
 * one in each API that has the call.
 */
final class Rows {
  static final List<Row> ALL = new ArrayList<>();

  private static final Storage[] MAIN = {BYTE, SHORT, INT, DOUBLE, SLICE, HEAP, DIRECT};
  private static final Storage[] ALL_KINDS = {
    BYTE, SHORT, INT, DOUBLE, ADJACENT, SLICE, HEAP, DIRECT, SEGMENT
  };

  static {
    messages();
    collectives();
    requests();
    windowsAndFiles();
    localCalls();
    threads();
  }

  private Rows() {}

  private static Row add(String loop, Target target, String title, Storage... storages) {
    Row row = new Row(loop, target, title, storages);
    ALL.add(row);
    return row;
  }

  private static void messages() {
    add("ping-pong", MESSAGES, "Send and Recv, per message", ALL_KINDS).allSizes();
    add("ssend", MESSAGES, "Ssend and Recv, per message", INT);
    add("sendrecv", MESSAGES, "Sendrecv, per call", DOUBLE, SLICE, DIRECT);
    add("sendrecv-replace", MESSAGES, "Sendrecv_replace, per call", FLOAT);
    add("self", MESSAGES, "Sendrecv to self, per call", INT);
    add("contiguous", MESSAGES, "Send and Recv of a contiguous type, per message", DOUBLE);
    add("freed", MESSAGES, "Send and Recv with 1,000 freed receives pending, per message", DOUBLE)
        .only(SMALL);
    add("probe", PROBE, "Send, Probe and Recv, per message", INT);
    add("vector", DERIVED, "Send and Recv of a vector type, per message", DOUBLE, DIRECT);
    add("indexed", DERIVED, "Send and Recv of an indexed type, per message", INT)
        .only(SMALL, MIDDLE);
    add("struct", DERIVED, "Send and Recv of a struct type, per message", DOUBLE);
    add("column", NONE, "Send and Recv of a matrix's column, per message", DOUBLE)
        .only(MIDDLE)
        .blocks(Row.MATRIX_WIDTH);
    add("objects", NONE, "Rows as objects against a flat array, per message", DOUBLE)
        .only(LARGE)
        .noOtherStorage();
    for (Payload payload : Payload.values()) {
      add(payload.loop, NONE, payload.title + " against 64 flat bytes, per message", DOUBLE)
          .only(SMALL)
          .noOtherStorage();
    }
    for (String loop : List.of("object-irecv", "object-irecv-crowded")) {
      String others = loop.endsWith("crowded") ? ", with 1,000 others posted" : "";
      add(loop, NONE, "A small object by Irecv" + others + ", per message", DOUBLE)
          .only(SMALL)
          .only(MPIJAVA)
          .noOtherStorage();
    }
    add("heat", NONE, "The heat example on 900 KiB a rank, per step", DOUBLE)
        .only(LARGE)
        .only(MPIJAVA)
        .noOtherStorage();
    add("noise", NONE, "C's Send and Recv against themselves, per message", DIRECT)
        .noOtherStorage();
  }

  private static void collectives() {
    add("barrier", MESSAGES, "Barrier, per call", INT).noResult();
    add("bcast", MESSAGES, "Bcast, per call", MAIN);
    add("gather", MESSAGES, "Gather, per call", INT);
    add("scatter", MESSAGES, "Scatter, per call", DOUBLE, ADJACENT, DIRECT);
    add("allgather", MESSAGES, "Allgather, per call", FLOAT, ADJACENT);
    add("alltoall", MESSAGES, "Alltoall, per call", SLICE);
    add("reduce", MESSAGES, "Reduce, per call", DOUBLE);
    add("allreduce", MESSAGES, "Allreduce, per call", ALL_KINDS).allSizes();
    add("scan", MESSAGES, "Scan, per call", INT, ADJACENT);
    add("exscan", MESSAGES, "Exscan, per call", INT).only(OPENMPI);
    add("allreduce-in-place", MESSAGES, "Allreduce in place, per call", DOUBLE, DIRECT).allSizes();
    add("allgather-in-place", MESSAGES, "Allgather in place, per call", INT).only(OPENMPI);
    add("minloc", MESSAGES, "Allreduce of INT2 with MINLOC, per call", INT, HEAP).noOtherStorage();
    add("minloc-double-int", MESSAGES, "Allreduce of DOUBLE_INT with MINLOC, per call", BYTE)
        .padding(index -> index % (2 * Double.BYTES) >= Double.BYTES + Integer.BYTES)
        .only(OPENMPI)
        .noOtherStorage();
    add("minloc-double2", MESSAGES, "Allreduce of DOUBLE2 with MINLOC, per call", DOUBLE)
        .only(MPIJAVA)
        .noOtherStorage();
    add("gatherv", V_FORMS, "Gatherv, per call", DOUBLE);
    add("scatterv", V_FORMS, "Scatterv, per call", INT);
    add("allgatherv", V_FORMS, "Allgatherv, per call", DOUBLE, DIRECT);
    add("alltoallv", V_FORMS, "Alltoallv, per call", INT, SLICE);
    add("alltoallw", V_FORMS, "Alltoallw, per call", DOUBLE, DIRECT).only(OPENMPI);
    add("reduce-scatter", V_FORMS, "Reduce_scatter, per call", DOUBLE);
    add("reduce-scatter-block", V_FORMS, "Reduce_scatter_block, per call", INT).only(OPENMPI);
    add("neighbor-allgather", V_FORMS, "Neighbor_allgather, per call", DOUBLE).only(OPENMPI);
    add("neighbor-allgatherv", V_FORMS, "Neighbor_allgatherv, per call", INT).only(OPENMPI);
    add("neighbor-alltoall", V_FORMS, "Neighbor_alltoall, per call", DIRECT).only(OPENMPI);
    add("neighbor-alltoallv", V_FORMS, "Neighbor_alltoallv, per call", DOUBLE).only(OPENMPI);
    add("user-op", USER_OP, "Allreduce with a sum written by the user, per call", DOUBLE, DIRECT)
        .allSizes()
        .noOtherStorage();
  }

  private static void requests() {
    add("isend", REQUESTS, "Isend or Irecv, and Wait, per request", MAIN);
    add("isend-vector", REQUESTS, "Isend or Irecv of a vector type, and Wait, per request", DOUBLE);
    add("isend-column", NONE, "Isend or Irecv of a matrix's column, per request", DOUBLE)
        .only(MIDDLE)
        .blocks(Row.MATRIX_WIDTH);
    add("exchange", REQUESTS, "Irecv, Isend and Waitall, per request", DOUBLE, DIRECT, SEGMENT)
        .allSizes()
        .units(2);
    add("waitall", REQUESTS, "64 Isend or Irecv, and Waitall, per request", DOUBLE, DIRECT)
        .only(SMALL, MIDDLE)
        .units(Row.WINDOW);
    add("persistent", REQUESTS, "Start and Wait, per request", DOUBLE, DIRECT);
    add("startall", REQUESTS, "Startall and Waitall of two, per request", INT).units(2);
    add("ibarrier", REQUESTS, "Ibarrier and Wait, per request", INT).only(OPENMPI).noResult();
    add("ibcast", REQUESTS, "Ibcast and Wait, per request", INT, DIRECT).only(OPENMPI);
    add("iallreduce", REQUESTS, "Iallreduce and Wait, per request", DOUBLE, DIRECT).only(OPENMPI);
    add("ialltoallv", REQUESTS, "Ialltoallv and Wait, per request", DIRECT).only(OPENMPI);
    add("test", TEST, "Test of a pending receive, per call", INT).noData();
    add("testany", ANY, "Testany over 1,000 pending receives, per call", INT).noData();
    add("waitany", ANY, "Irecv, Send and Waitany over 1,000, per call", INT).only(SMALL);
  }

  private static void windowsAndFiles() {
    window("put", ONE_SIDED, "Put and flush, per pair");
    window("put-create", ONE_SIDED, "Put and flush in a window from Win_create, per pair");
    window("get", ONE_SIDED, "Get and flush, per pair");
    window("accumulate", ONE_SIDED, "Accumulate and flush, per pair");
    window("puts", PUTS, "100 puts and a flush, per put")
        .only(SMALL)
        .units(Row.BATCH)
        .blocks(Row.BATCH);
    add("file-write", FILES, "File_write_at, per call", DOUBLE, DIRECT, SEGMENT).only(OPENMPI);
    add("file-read", FILES, "File_read_at, per call", DOUBLE, DIRECT).only(OPENMPI);
  }

  private static Row window(String loop, Target target, String title) {
    return add(loop, target, title, DIRECT, SEGMENT).only(OPENMPI).noOtherStorage();
  }

  private static void localCalls() {
    add("pack", PACK, "Pack and Unpack, per pair", INT, DOUBLE).allSizes();
    add("rank", RANK, "Comm_rank, per call", INT).noData().units(Row.BATCH);
    add("size", RANK, "Comm_size, per call", INT).noData().units(Row.BATCH);
    add("shift", SHIFT, "Cart_shift, per call", INT).noData();
    add("datatype", DATATYPE, "Type_vector, commit and free, per type", DOUBLE).noData();
    add("kernel-sum", NONE, "Reduce_local with SUM, per call", BYTE, SHORT)
        .only(LARGE)
        .noOtherStorage();
    add("kernel-max", NONE, "Reduce_local with MAX, per call", DOUBLE).only(LARGE).noOtherStorage();
    add("kernel-minloc", NONE, "Reduce_local of pairs with MINLOC, per call", FLOAT, DOUBLE)
        .only(LARGE)
        .only(MPIJAVA)
        .noOtherStorage();
  }

  private static void threads() {
    window("put", VIRTUAL_PUT, "Put and flush, per pair").only(SMALL).with(Threads.VIRTUAL);
    add("allreduce", VIRTUAL_ALLREDUCE, "Allreduce, per call", DOUBLE).with(Threads.VIRTUAL);
    for (Threads kind : List.of(Threads.SECOND, Threads.STREAM, Threads.G1)) {
      add("ping-pong", NONE, "Send and Recv, per message", DOUBLE).allSizes().with(kind);
      add("sendrecv", NONE, "Sendrecv, per call", DOUBLE).with(kind);
      add("allreduce", NONE, "Allreduce, per call", DOUBLE).with(kind);
      add("bcast", NONE, "Bcast, per call", DOUBLE).with(kind);
    }
    add("isend", NONE, "Isend or Irecv, and Wait, per request", DOUBLE).with(Threads.G1);
    add("exchange", NONE, "Irecv, Isend and Waitall, per request", DOUBLE)
        .allSizes()
        .units(2)
        .with(Threads.G1);
    add("iallreduce", NONE, "Iallreduce and Wait, per request", DOUBLE)
        .only(OPENMPI)
        .with(Threads.G1);
    add("user-op", NONE, "Allreduce with a sum written by the user, per call", DOUBLE)
        .noOtherStorage()
        .with(Threads.G1);
  }
}
