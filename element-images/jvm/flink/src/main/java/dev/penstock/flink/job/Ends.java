package dev.penstock.flink.job;

import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Where a job's records come from, and where they go. The records' public fields make Flink's POJOs of them. */
public interface Ends {
    /** A record in Penstock's own format, for one of the step's inputs. */
    final class Incoming {
        public int input, partition;
        public long offset;
        public byte[] bytes;

        public static Incoming of(int input, int partition, long offset, byte[] bytes) {
            Incoming record = new Incoming();
            record.input = input;
            record.partition = partition;
            record.offset = offset;
            record.bytes = bytes;
            return record;
        }
    }

    /** A record for one of the stage's outputs, or a dead letter. */
    final class Outgoing {
        public static final TypeInformation<Outgoing> TYPE = TypeInformation.of(Outgoing.class);
        public static final int DEAD_LETTER = -1;

        public int output, partition;
        public byte[] bytes;

        static Outgoing of(int output, int partition, byte[] bytes) {
            Outgoing record = new Outgoing();
            record.output = output;
            record.partition = partition;
            record.bytes = bytes;
            return record;
        }
    }

    DataStream<Incoming> read(StreamExecutionEnvironment flink);

    void write(DataStream<Outgoing> records);
}
