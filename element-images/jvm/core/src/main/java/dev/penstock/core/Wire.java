package dev.penstock.core;

import java.nio.charset.StandardCharsets;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The binary encoding of Penstock's own topics, which is postcard's. */
public final class Wire {
    private static final int DEEPEST = 128;

    private Wire() {}

    /** The hash that picks a key's partition, the same in every language and release. It is unsigned. */
    public static long stableHash(Object[] key) {
        Out out = new Out().values(key);
        long hash = 0xcbf29ce484222325L;
        for (int at = 0; at < out.size; at++) {
            hash = (hash ^ (out.bytes[at] & 0xff)) * 0x100000001b3L;
        }
        return hash ^ (hash >>> 32);
    }

    public static final class Out {
        private byte[] bytes = new byte[64];
        private int size;

        public int size() {
            return size;
        }

        public void truncate(int kept) {
            size = kept;
        }

        public byte[] toBytes() {
            return Arrays.copyOf(bytes, size);
        }

        private void reserve(int more) {
            if (size + more > bytes.length) {
                bytes = Arrays.copyOf(bytes, Math.max(2 * bytes.length, size + more));
            }
        }

        public Out octet(int octet) {
            reserve(1);
            bytes[size++] = (byte) octet;
            return this;
        }

        public Out unsigned(long number) {
            for (; (number & ~0x7fL) != 0; number >>>= 7) {
                octet((int) number | 0x80);
            }
            return octet((int) number);
        }

        public Out signed(long number) {
            return unsigned(number << 1 ^ number >> 63);
        }

        public Out text(String text) {
            byte[] encoded = text.getBytes(StandardCharsets.UTF_8);
            unsigned(encoded.length).reserve(encoded.length);
            System.arraycopy(encoded, 0, bytes, size, encoded.length);
            size += encoded.length;
            return this;
        }

        public Out values(Object[] values) {
            unsigned(values.length);
            for (Object value : values) {
                value(value);
            }
            return this;
        }

        public Out value(Object value) {
            if (value == null) {
                return octet(0);
            } else if (value instanceof Boolean flag) {
                return octet(1).octet(flag ? 1 : 0);
            } else if (value instanceof Long number) {
                return octet(2).signed(number);
            } else if (value instanceof Double number) {
                octet(3);
                for (int shift = 0; shift < Long.SIZE; shift += Byte.SIZE) {
                    octet((int) (Double.doubleToRawLongBits(number) >>> shift));
                }
                return this;
            } else if (value instanceof String text) {
                return octet(4).text(text);
            } else if (value instanceof Instant instant) {
                // Seconds and nanoseconds have the same sign.
                int borrowed = instant.getEpochSecond() < 0 && instant.getNano() > 0 ? 1 : 0;
                return octet(5).signed(instant.getEpochSecond() + borrowed)
                        .signed(instant.getNano() - borrowed * Times.SECOND);
            } else if (value instanceof Object[] object) {
                return octet(6).values(object);
            } else if (value instanceof List<?> list) {
                return octet(7).values(list.toArray());
            }
            throw new Unfit("no field can hold a " + value.getClass().getName());
        }

        public Out event(Event event) {
            Stamp stamp = event.stamp();
            signed(stamp.time()).unsigned(stamp.rank()).octet(stamp.marks());
            return unsigned(Integer.toUnsignedLong(stamp.partition()))
                    .signed(stamp.offset())
                    .values(event.values());
        }

        public Out mark(Mark mark) {
            return mark instanceof Mark.Silent silent
                    ? octet(1).signed(silent.newest()).signed(silent.since())
                    : octet(0).signed(((Mark.Active) mark).time());
        }

        public Out progress(Progress progress) {
            unsigned(progress.origin()).unsigned(progress.total()).unsigned(progress.peers());
            mark(progress.mark()).signed(progress.listened()).signed(progress.reported());
            unsigned(progress.members().size());
            progress.members().forEach(member -> values(member.key()).mark(member.mark()));
            return this;
        }
    }

    /** Each method throws {@link Unfit} if the bytes are damaged. */
    public static final class In {
        private final byte[] bytes;
        private int at;
        private int depth;

        public In(byte[] bytes) {
            this.bytes = bytes;
        }

        public boolean hasMore() {
            return at < bytes.length;
        }

        static Unfit damaged(String why) {
            return new Unfit("the record is damaged: " + why);
        }

        public int octet() {
            if (!hasMore()) {
                throw damaged("it ends too soon");
            }
            return bytes[at++] & 0xff;
        }

        public long unsigned() {
            long number = 0;
            for (int shift = 0; shift < Long.SIZE; shift += 7) {
                int octet = octet();
                number |= (octet & 0x7fL) << shift;
                if (octet < 0x80) {
                    return number;
                }
            }
            throw damaged("a number is too long");
        }

        public long signed() {
            long number = unsigned();
            return number >>> 1 ^ -(number & 1);
        }

        /** Whatever is counted takes a byte at least, so no count can make us allocate more than the record has. */
        public int count() {
            long count = unsigned();
            if (count < 0 || count > bytes.length - at) {
                throw damaged("it ends too soon");
            }
            return (int) count;
        }

        public String text() {
            int length = count();
            at += length;
            return new String(bytes, at - length, length, StandardCharsets.UTF_8);
        }

        public Object[] values() {
            if (depth++ > DEEPEST) {
                throw damaged("a value is nested too deeply");
            }
            // It grows as values come, or each level of a damaged record could claim room for the whole.
            List<Object> values = new ArrayList<>();
            for (int left = count(); left > 0; left--) {
                values.add(value());
            }
            depth--;
            return values.toArray();
        }

        public Object value() {
            return switch (octet()) {
                case 0 -> null;
                case 1 -> octet() != 0;
                case 2 -> signed();
                case 3 -> real();
                case 4 -> text();
                case 5 -> instant();
                case 6 -> values();
                case 7 -> Arrays.asList(values());
                default -> throw damaged("a value has an unknown type");
            };
        }

        private double real() {
            long bits = 0;
            for (int shift = 0; shift < Long.SIZE; shift += Byte.SIZE) {
                bits |= (long) octet() << shift;
            }
            return Double.longBitsToDouble(bits);
        }

        private Instant instant() {
            try {
                return Instant.ofEpochSecond(signed(), signed());
            } catch (DateTimeException | ArithmeticException outside) {
                throw damaged("a timestamp is out of range");
            }
        }

        public Event event() {
            return new Event(new Stamp(signed(), unsigned(), octet(), (int) unsigned(), signed()), values());
        }

        public Mark mark() {
            return switch (octet()) {
                case 0 -> new Mark.Active(signed());
                case 1 -> new Mark.Silent(signed(), signed());
                default -> throw damaged("a mark is of an unknown kind");
            };
        }

        public Progress progress() {
            return new Progress(
                    (int) unsigned(), (int) unsigned(), (int) unsigned(), mark(), signed(), signed(), members());
        }

        private List<Progress.Member> members() {
            List<Progress.Member> members = new ArrayList<>();
            for (int left = count(); left > 0; left--) {
                members.add(new Progress.Member(values(), mark()));
            }
            return members;
        }
    }
}
