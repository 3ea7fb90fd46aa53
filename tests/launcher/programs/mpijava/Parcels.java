import java.io.Serializable;
import java.util.List;
import mpi.MPI;

/** Passes objects of its own classes around a ring. */
public class Parcels {
  record Item(String name) implements Serializable {}

  record Parcel(int sender, List<Item> items) implements Serializable {}

  public static void main(String[] args) {
    MPI.Init(args);
    int rank = MPI.COMM_WORLD.Rank();
    int size = MPI.COMM_WORLD.Size();
    Object[] box = {new Parcel(rank, List.of(new Item("item" + rank)))};
    MPI.COMM_WORLD.Sendrecv_replace(
        box, 0, 1, MPI.OBJECT, (rank + 1) % size, 0, (rank + size - 1) % size, 0);
    Parcel parcel = (Parcel) box[0];
    System.out.print(rank + " got=" + parcel.items().get(0).name() + "@" + parcel.sender() + "\n");
    MPI.Finalize();
  }
}
