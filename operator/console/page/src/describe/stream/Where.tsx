// Where a stream's events come from: a topic, or an adapter.

import { useState } from "react";

import { useResources } from "../../api";
import { useCatalog } from "../../editor/planning";
import { AdapterForm } from "../../forms/AdapterForm";
import type { Field } from "../../forms/description";
import type { Value } from "../../manifest";
import { Prose, Segmented, Select, Stack } from "../../ui";
import { Choice, optionsOf, Text } from "../form/controls";
import { useForm } from "../form/draft";
import { Grid, Hint } from "../form/layout";
import { FIELDS } from "./fields";

const GROUNDING = ["spec", "grounding"];
const ADAPTER = ["spec", "adapter"];
const WAYS = optionsOf({ grounding: "A topic of a broker", adapter: "A device, server or file" });
const OWN_KAFKA = "(own)";
const FORMATS = optionsOf({
  json: "JSON",
  csv: "CSV, a row a message",
  xml: "XML",
  avro: "Avro",
  protobuf: "Protocol Buffers",
  thrift: "Thrift",
  "thrift-compact": "Thrift, compact",
  cbor: "CBOR",
  msgpack: "MessagePack",
  senml: "SenML",
  sparkplug: "Sparkplug B",
  jsonld: "JSON-LD",
  turtle: "Turtle",
});

export function Where() {
  const form = useForm();
  const way = form.at(ADAPTER) === undefined ? "grounding" : "adapter";
  // A look at the other way must not cost what was entered for this one.
  const [other, setOther] = useState<Value>();
  function turn(to: string) {
    if (to === way) return;
    setOther(form.at(["spec", way]));
    form.edit(
      [["spec", way], undefined],
      [["spec", to], other ?? (to === "adapter" ? { element: "" } : { topic: "" })],
    );
  }
  if (form.at(["spec", "lifecycle"]) !== undefined) {
    return <p className="muted">The operator writes its events, and says what their fields are.</p>;
  }
  return (
    <Stack gap={3}>
      <div>
        <Segmented label="Where its events come from" options={WAYS} value={way} onChange={turn} />
      </div>
      {way === "adapter" ? <Adapter /> : <Topic />}
    </Stack>
  );
}

function Topic() {
  const form = useForm();
  const brokers = useResources<{ protocol?: string; address?: string }>("Broker").data ?? [];
  const [broker, protocol] = [
    [...GROUNDING, "broker"],
    [...GROUNDING, "protocol"],
  ];
  const stated = form.textAt(protocol) || "kafka";
  const chosen = form.textAt(broker) || (stated === "kafka" ? OWN_KAFKA : `The ${stated} broker`);
  const options = [
    { id: OWN_KAFKA, label: "Penstock's own Kafka" },
    ...brokers.map(({ name, manifest: { spec } }) => ({
      id: name,
      label: name,
      description: `${spec.protocol ?? ""} at ${spec.address ?? ""}`,
    })),
  ];
  function choose(id: string) {
    const found = brokers.find(({ name }) => name === id);
    if (id !== chosen) form.edit([broker, found?.name], [protocol, found?.manifest.spec.protocol]);
  }
  return (
    <Grid>
      <Select
        label="Broker"
        options={options.some(({ id }) => id === chosen) ? options : [...options, { id: chosen, label: chosen }]}
        value={chosen}
        onChange={choose}
        description={brokers.length === 0 ? "For MQTT or another, have a Broker added." : undefined}
        error={form.errorAt(broker) ?? form.errorAt(protocol)}
      />
      <Text at={[...GROUNDING, "topic"]} label="Topic" mono isRequired />
      <Choice at={[...GROUNDING, "format"]} label="Messages are in" options={FORMATS} implied="json" />
    </Grid>
  );
}

function Adapter() {
  const form = useForm();
  const adapters = useCatalog().data?.adapters ?? [];
  const element = [...ADAPTER, "element"];
  const chosen = adapters.find(({ name }) => name === form.textAt(element));
  return (
    <>
      <Grid>
        <Choice
          at={element}
          label="Adapter"
          options={adapters.map(({ name, spec }) => ({ id: name, label: spec.title ?? name }))}
          onChange={(name) => name !== chosen?.name && form.set(ADAPTER, { element: name })}
        />
        <Choice at={[...ADAPTER, "format"]} label="Messages are in" options={FORMATS} implied="json" />
      </Grid>
      {chosen && (
        <>
          <Hint>
            <Prose>{chosen.spec.description ?? ""}</Prose>
          </Hint>
          <AdapterForm
            key={chosen.name}
            diagnostics={form.diagnostics}
            spec={chosen.spec}
            fields={form.listAt(FIELDS) as unknown as Field[]}
            value={form.at([...ADAPTER, "with"])}
            onChange={(path, value) => form.set([...ADAPTER, "with", ...path], value)}
          />
        </>
      )}
    </>
  );
}
