package dev.penstock.flink.pod;

import dev.penstock.core.Invocation;
import dev.penstock.core.Pod;
import dev.penstock.core.Unusable;
import dev.penstock.flink.job.Blueprint;
import dev.penstock.flink.job.Ends;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.source.legacy.SourceFunction;

/** Serves {@code penstock run}: the job runs in this process, and its ends are standard input and output. */
@SuppressWarnings("deprecation") // The newer kind of source takes five classes for this.
record Pipe(Invocation invocation) implements Ends {
    private static final int VERSION = 1, LARGEST_FRAME = 64 << 20;
    private static final DataInputStream IN = new DataInputStream(System.in);
    private static final DataOutputStream OUT =
            new DataOutputStream(new BufferedOutputStream(new FileOutputStream(FileDescriptor.out)));
    /** An empty one is the end. */
    private static final BlockingQueue<Optional<Incoming>> RECEIVED = new ArrayBlockingQueue<>(16);

    /** Returns the exit status. */
    static int serve(Blueprint blueprint) {
        System.setOut(System.err);
        try {
            byte[] greeting = IN.read() == 'I' ? payload() : new byte[0];
            if (greeting.length == 0 || greeting[0] != VERSION) {
                throw new Unusable(
                        "`pipe` is for `penstock run --element`, and speaks version " + VERSION + " of its frames");
            }
            Invocation invocation =
                    Invocation.parse(new String(greeting, 1, greeting.length - 1, StandardCharsets.UTF_8));
            JobGraph job = blueprint.build(
                    invocation, new Pipe(invocation), Configuration.fromMap(Map.of("restart-strategy.type", "none")));
            new Thread(Pipe::listen, "standard input").start();
            MiniCluster cluster = Embedded.start(1, Map.of());
            try {
                cluster.executeJobBlocking(job);
            } finally {
                cluster.close();
            }
            return 0;
        } catch (Exception why) {
            System.err.println(Pod.explain(why));
            return 1;
        }
    }

    private static byte[] payload() throws IOException {
        int length = IN.readInt();
        if (length < 0 || length > LARGEST_FRAME) {
            throw new IOException("a frame is longer than " + LARGEST_FRAME + " bytes");
        }
        byte[] payload = new byte[length];
        IN.readFully(payload);
        return payload;
    }

    private static synchronized void send(char kind, byte[] payload) throws IOException {
        OUT.write(kind);
        OUT.writeInt(payload.length);
        OUT.write(payload);
        OUT.flush();
    }

    @Override
    public DataStream<Incoming> read(StreamExecutionEnvironment flink) {
        return flink.addSource(new Reader(), "standard input", TypeInformation.of(Incoming.class));
    }

    @Override
    public void write(DataStream<Outgoing> records) {
        records.sinkTo(new Writer());
    }

    /** On a thread of its own, since Flink could not interrupt a read of standard input. */
    private static void listen() {
        try {
            long offset = 0;
            for (int kind = IN.read(); kind >= 0; kind = IN.read()) {
                byte[] payload = payload();
                if (kind == 'R') {
                    byte[] record = Arrays.copyOfRange(payload, Integer.BYTES, payload.length);
                    RECEIVED.put(
                            Optional.of(Incoming.of(ByteBuffer.wrap(payload).getInt(), 0, offset++, record)));
                } else if (kind == 'S') {
                    send('S', new byte[0]);
                }
            }
            RECEIVED.put(Optional.empty());
        } catch (IOException | InterruptedException | RuntimeException why) {
            System.err.println("standard input cannot be read: " + why);
            System.exit(1);
        }
    }

    private record Reader() implements SourceFunction<Incoming> {
        @Override
        public void run(SourceContext<Incoming> context) throws InterruptedException {
            for (Optional<Incoming> record = RECEIVED.take(); record.isPresent(); record = RECEIVED.take()) {
                context.collect(record.get());
            }
        }

        @Override
        public void cancel() {}
    }

    private record Writer() implements Sink<Outgoing>, SinkWriter<Outgoing> {
        @Override
        public SinkWriter<Outgoing> createWriter(WriterInitContext context) {
            return this;
        }

        @Override
        public void write(Outgoing record, Context context) throws IOException {
            if (record.output == Outgoing.DEAD_LETTER) {
                send('D', record.bytes);
            } else {
                send(
                        'R',
                        ByteBuffer.allocate(Integer.BYTES + record.bytes.length)
                                .putInt(record.output)
                                .put(record.bytes)
                                .array());
            }
        }

        @Override
        public void flush(boolean isLast) {}

        @Override
        public void close() {}
    }
}
