package dev.penstock.core;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class NativeFormatTest {
    /** The bytes that Rust's tests hold too. Never change them. */
    private static final byte[] FORMAT_1 = HexFormat.of()
            .parseHex("010702025b5d" + "00140501030a020401610203" + "010304010012020401010401610106" + "08");

    private static final String ID = "{\"name\":\"id\",\"type\":\"string\"}";
    private static final String HEAT = "{\"name\":\"heat\",\"type\":\"float\",\"unit\":\"Cel\"}";

    private static Invocation stage(int run, String fields) {
        String topic =
                "\"grounding\": {\"protocol\": \"kafka\", \"format\": \"native\", \"topic\": \"t\"}, \"fields\": ["
                        + fields + "]";
        return Invocation.parse(
                "{\"version\": 1, \"run\": %d, \"inputs\": [{\"step\": \"s\", %s}], \"outputs\": [{%2$s}]}"
                        .formatted(run, topic));
    }

    private static byte[] written(Invocation stage, Object... values) {
        List<byte[]> records = new ArrayList<>();
        NativeWriter writer =
                new NativeWriter(stage, stage.outputs().get(0), 0, (partition, record) -> records.add(record));
        writer.event(new Event(Stamp.ofAlarm(1), values));
        writer.flush();
        return records.get(0);
    }

    /** Events as lists, and dead letters as text. */
    private static List<Object> read(Invocation stage, byte[] record) {
        List<Object> found = new ArrayList<>();
        new NativeReader(stage, stage.inputs().get(0)).read(record, 0, 0, new NativeReader.Listener() {
            @Override
            public void event(Event event) {
                found.add(Arrays.asList(event.values()));
            }

            @Override
            public void progress(Progress progress) {}

            @Override
            public void deadLetter(DeadLetter letter) {
                found.add(new String(letter.json(), StandardCharsets.UTF_8));
            }
        });
        return found;
    }

    @Test
    void aRecordOfFormat1IsReadAndWrittenAlike() {
        Wire.In in = new Wire.In(FORMAT_1);
        assertEquals(
                List.of(1, 7L, 2L, "[]", 0), List.of(in.octet(), in.unsigned(), in.unsigned(), in.text(), in.octet()));
        Event event = in.event();
        assertEquals(new Stamp(10, 5, Stamp.LATE_FOR_MEMBER, 3, 5), event.stamp());
        assertArrayEquals(new Object[] {"a", -2L}, event.values());
        assertEquals(1, in.octet());
        Progress progress = in.progress();
        assertEquals(new Progress(3, 4, 1, new Mark.Active(9), 1, 2, progress.members()), progress);
        assertEquals(new Mark.Silent(3, 4), progress.members().get(0).mark());
        assertFalse(in.hasMore());
        Wire.Out out = new Wire.Out().octet(1).unsigned(7).unsigned(2).text("[]");
        assertArrayEquals(
                FORMAT_1, out.octet(0).event(event).octet(1).progress(progress).toBytes());
    }

    @Test
    void everyValueComesBack() {
        Object[] values = {
            null,
            true,
            Long.MIN_VALUE,
            -0.5,
            "°C 🙂",
            Instant.parse("1969-12-31T23:59:58.75Z"),
            new Object[] {1L},
            List.of("a")
        };
        assertArrayEquals(values, new Wire.In(new Wire.Out().values(values).toBytes()).values());
    }

    @Test
    void aTimestampBefore1970HasNegativeNanoseconds() {
        Wire.In in = new Wire.In(
                new Wire.Out().value(Instant.parse("1969-12-31T23:59:58.75Z")).toBytes());
        assertEquals(List.of(5, -1L, -250_000_000L), List.of(in.octet(), in.signed(), in.signed()));
    }

    @Test
    void anEventFromBeforeAnEditGoesByNames() {
        byte[] record = written(stage(1, ID + "," + HEAT), "a", 2.0);
        assertEquals(List.of(List.of(2.0, "a")), read(stage(1, HEAT + "," + ID), record));
        assertTrue(read(stage(1, HEAT.replace("Cel", "K")), record).toString().contains("another type or unit"));
        assertEquals(List.of(), read(stage(2, ID), record));
    }

    @Test
    void damageGivesADeadLetterAndNothingWorse() {
        Invocation stage = stage(1, ID + "," + HEAT);
        byte[] whole = written(stage, "a", 2.0);
        Random random = new Random(1);
        for (int trial = 0; trial < 5000; trial++) {
            byte[] record = Arrays.copyOf(whole, whole.length - random.nextInt(3));
            record[random.nextInt(record.length)] = (byte) random.nextInt();
            read(stage, record);
        }
        assertTrue(
                read(stage, Arrays.copyOf(whole, whole.length - 1)).toString().contains("undecodable"));
        assertThrows(Unfit.class, () -> new Wire.In(HexFormat.of().parseHex("0701".repeat(100_000))).value());
    }

    @Test
    void anEventThatIsTooLargeIsRefused() {
        assertThrows(Unfit.class, () -> written(stage(1, ID), "x".repeat(800_000)));
    }
}
