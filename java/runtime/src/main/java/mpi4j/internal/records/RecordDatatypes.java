package mpi4j.internal.records;

import java.util.ArrayList;
import java.util.List;
import mpi4j.internal.Datatype;
import mpi4j.internal.Datatypes;
import mpi4j.internal.ErrorClass;
import mpi4j.internal.Errors;
import mpi4j.internal.RecordType;
import mpi4j.internal.records.RecordLayout.Member;

/** The datatypes of plain records. Each class has one, which is committed and is never freed. */
public final class RecordDatatypes {
  private record Block(int offset, int length, Datatype type) {}

  private static final ClassValue<Datatype> KNOWN =
      new ClassValue<>() {
        @Override
        protected Datatype computeValue(Class<?> type) {
          return create(type);
        }
      };

  private RecordDatatypes() {}

  /** Returns the struct of a record's members, whose extent is C's {@code sizeof}. */
  public static Datatype of(Class<?> type) {
    return KNOWN.get(Errors.require(type, "type"));
  }

  private static Datatype create(Class<?> type) {
    RecordLayout layout = RecordLayout.of(type);
    if (layout == null) {
      throw Errors.raise(ErrorClass.TYPE, RecordLayout.refusal(type));
    } else if (layout.size() == 0) {
      throw Errors.raise(ErrorClass.TYPE, type.getName() + " has no data");
    }
    List<Block> members = new ArrayList<>();
    addMembers(layout, 0, members);
    List<Block> padded = withPadding(members, layout.size());
    Datatype inFile = padded.size() > members.size() ? struct(padded) : null;
    Datatype struct =
        struct(members).with(new RecordType(type, layout.size(), Datatype.OBJECT, inFile));
    RecordType.commit(struct);
    return struct;
  }

  private static void addMembers(RecordLayout layout, int start, List<Block> blocks) {
    for (Member member : layout.members()) {
      if (member.nested() != null) {
        addMembers(member.nested(), start + member.offset(), blocks);
      } else {
        blocks.add(new Block(start + member.offset(), 1, member.datatype()));
      }
    }
  }

  private static List<Block> withPadding(List<Block> members, int size) {
    List<Block> all = new ArrayList<>();
    for (int i = 0; i < members.size(); i++) {
      Block member = members.get(i);
      int end = member.offset + member.type.elementSize();
      int next = i + 1 < members.size() ? members.get(i + 1).offset : size;
      all.add(member);
      if (end < next) {
        all.add(new Block(end, next - end, Datatype.BYTE));
      }
    }
    return all;
  }

  private static Datatype struct(List<Block> blocks) {
    return Datatype.of(
        Datatypes.struct(
            blocks.stream().mapToInt(Block::length).toArray(),
            blocks.stream().mapToInt(Block::offset).toArray(),
            blocks.stream().map(Block::type).toArray(Datatype[]::new)));
  }
}
