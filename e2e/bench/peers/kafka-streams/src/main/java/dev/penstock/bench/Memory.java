package dev.penstock.bench;

import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.StoreBuilder;
import org.apache.kafka.streams.state.Stores;

/** A processor with a job's one store: in memory, raw bytes, and cached, so that a commit logs a key only once. */
abstract class Memory<V> implements Processor<Bytes, V, Bytes, byte[]> {
  static final String STORE = "state";

  protected ProcessorContext<Bytes, byte[]> context;
  protected KeyValueStore<Bytes, byte[]> store;

  static StoreBuilder<KeyValueStore<Bytes, byte[]>> store() {
    return Stores.keyValueStoreBuilder(Stores.inMemoryKeyValueStore(STORE), Serdes.Bytes(), Serdes.ByteArray())
        .withCachingEnabled();
  }

  @Override
  public void init(ProcessorContext<Bytes, byte[]> context) {
    this.context = context;
    store = context.getStateStore(STORE);
  }
}
