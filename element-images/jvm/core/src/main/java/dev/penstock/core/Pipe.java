package dev.penstock.core;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** The child's end of {@code penstock run --element}: native records in frames, over standard input and output. */
public final class Pipe {
    private static final int VERSION = 1;
    private static final int LARGEST_FRAME = 64 << 20;

    /** A record in Penstock's own format, for the invocation's input of this index. */
    public record Incoming(int input, byte[] record) {}

    private final DataInputStream in;
    private final DataOutputStream out;
    private final Invocation invocation;

    public Pipe(InputStream from, OutputStream to) throws IOException {
        in = new DataInputStream(new BufferedInputStream(from));
        out = new DataOutputStream(new BufferedOutputStream(to));
        byte[] first = in.read() == 'I' ? payload() : new byte[0];
        if (first.length == 0 || first[0] != VERSION) {
            throw new Unusable(
                    "`pipe` is for `penstock run --element`, and speaks version " + VERSION + " of its frames");
        }
        invocation = Invocation.parse(new String(first, 1, first.length - 1, StandardCharsets.UTF_8));
    }

    /** Takes over standard output, so that whatever else is printed goes to the log. */
    public static Pipe open() throws IOException {
        OutputStream frames = System.out;
        System.setOut(System.err);
        return new Pipe(System.in, frames);
    }

    public Invocation invocation() {
        return invocation;
    }

    /** Null once all inputs have ended. To call it says that all which the records so far lead to has been sent. */
    public Incoming next() throws IOException {
        for (int kind = in.read(); kind >= 0; kind = in.read()) {
            byte[] payload = payload();
            if (kind == 'R') {
                return new Incoming(ByteBuffer.wrap(payload).getInt(), Arrays.copyOfRange(payload, 4, payload.length));
            } else if (kind == 'S') {
                frame('S', payload);
            }
        }
        return null;
    }

    /** A record for the invocation's output of this index. Any thread may send. */
    public void send(int output, byte[] record) {
        frame(
                'R',
                ByteBuffer.allocate(4 + record.length)
                        .putInt(output)
                        .put(record)
                        .array());
    }

    public void send(DeadLetter letter) {
        frame('D', letter.json());
    }

    private byte[] payload() throws IOException {
        int length = in.readInt();
        if (length < 0 || length > LARGEST_FRAME) {
            throw new Unusable("a frame on the pipe is larger than 64 MiB");
        }
        byte[] payload = new byte[length];
        in.readFully(payload);
        return payload;
    }

    private synchronized void frame(char kind, byte[] payload) {
        try {
            out.write(kind);
            out.writeInt(payload.length);
            out.write(payload);
            out.flush();
        } catch (IOException why) {
            throw new UncheckedIOException(why);
        }
    }
}
