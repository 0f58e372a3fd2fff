import { PackageOpen } from "lucide-react";
import { useState } from "react";

import { usePath, type StoredResource } from "../api";
import { toYaml, type Value } from "../manifest";
import { Button, Card, Checkbox, Stack } from "../ui";
import { INPUTS, Inputs, useNeeded } from "./element/Inputs";
import { OUTPUTS, Outputs } from "./element/Outputs";
import { ScaffoldDialog } from "./element/ScaffoldDialog";
import { Settings } from "./element/Settings";
import { Choice, optionsOf, Text } from "./form/controls";
import { Describer } from "./form/Describer";
import { DraftContext, freeName, useDraftOf, useForm, type Edit } from "./form/draft";
import { Grid } from "./form/layout";
import { Opened } from "./form/Opened";

const PORTS: Record<string, Value> = {
  inputs: [{ name: "in", fields: [{ name: "value", type: "number" }] }],
  outputs: [{ name: "out", strategy: "keep" }],
};
const FRESH = toYaml({
  apiVersion: "penstock.dev/v1alpha1",
  kind: "PipelineElement",
  metadata: { name: "my-element" },
  spec: { role: "processor", image: "my-element", contract: "native", ...PORTS },
});
const ROLES = [
  { id: "processor", label: "Processor", description: "Reads events and gives events." },
  { id: "sink", label: "Sink", description: "Shows, sends or stores events." },
  { id: "source", label: "Source", description: "Feeds a stream, as its adapter." },
];
const CATEGORIES = optionsOf({
  filter: "Filter",
  translate: "Change",
  enrich: "Add information",
  aggregate: "Summarise",
  detect: "Detect",
  split: "Split",
  combine: "Combine",
});
const NAME = ["metadata", "name"];
const IMAGE = ["spec", "image"];
const STATE = ["spec", "state"];

export default function ElementPage() {
  return <Opened kind="PipelineElement">{(stored, key) => <ElementForm key={key} opened={stored} />}</Opened>;
}

function ElementForm({ opened }: { opened?: StoredResource }) {
  const path = usePath();
  const [stored] = useState(opened);
  const form = useDraftOf("PipelineElement", stored?.yaml ?? FRESH);
  const [isScaffolding, setScaffolding] = useState(false);
  const role = form.textAt(["spec", "role"]);
  return (
    <DraftContext value={form}>
      <Describer
        title={stored ? `Describe ${stored.name}` : "Describe an element"}
        back={{ href: path("elements"), label: "Elements" }}
        stored={stored}
        next={path(`elements?element=${encodeURIComponent(form.name)}`)}
        actions={
          <Button icon={PackageOpen} onPress={() => setScaffolding(true)}>
            Download a project…
          </Button>
        }
      >
        <About isNew={!stored} />
        {role !== "source" && <Inputs />}
        <Settings />
        {role !== "sink" && <Outputs />}
        <Memory />
      </Describer>
      {isScaffolding && <ScaffoldDialog onClose={() => setScaffolding(false)} />}
    </DraftContext>
  );
}

function About({ isNew }: { isNew: boolean }) {
  const form = useForm();
  // Trying another role must not cost the ports that it has no use for.
  const [ports, setPorts] = useState(PORTS);
  function cast(role: string) {
    const kept = { inputs: form.at(INPUTS) ?? ports.inputs ?? [], outputs: form.at(OUTPUTS) ?? ports.outputs ?? [] };
    setPorts(kept);
    form.edit(
      [["spec", "role"], role],
      [INPUTS, role === "source" ? undefined : kept.inputs],
      [OUTPUTS, role === "sink" ? undefined : kept.outputs],
    );
  }
  const rename = (name: string) =>
    form.edit([NAME, name], ...(form.at(IMAGE) === form.name ? [[IMAGE, name] as const] : []));
  return (
    <Card title="What it is">
      <Stack gap={3}>
        <Grid>
          {isNew && <Text at={NAME} label="Element's name" mono isRequired onChange={rename} />}
          <Text at={["spec", "title"]} label="Title" />
          <Choice at={["spec", "role"]} label="Role" options={ROLES} onChange={cast} />
          {form.at(["spec", "role"]) === "processor" && (
            <Choice at={["spec", "category"]} label="Listed under" options={CATEGORIES} unstated="Whatever fits" />
          )}
        </Grid>
        <Text at={["spec", "description"]} label="Description" multiline />
        {form.at(["spec", "remote"]) ? (
          <Text at={["spec", "remote", "url"]} label="Address of its host" mono isRequired />
        ) : (
          <Text at={IMAGE} label="Container image" mono isRequired description="Its programmer will tell you this." />
        )}
      </Stack>
    </Card>
  );
}

function Memory() {
  const form = useForm();
  const needed = useNeeded();
  const fields = [...INPUTS, 0, "fields"];
  // Memory for each device takes a requirement that stands for the key.
  function remember(isOn: boolean) {
    const own = form.listAt(fields);
    const found = own.findIndex((_, at) => form.at([...fields, at, "defaultsToKey"]) === true);
    const name = form.textAt([...fields, found, "name"]) || freeName("groupBy", own);
    const key: Edit = [
      [...fields, own.length],
      { name, type: "scalar", many: true, optional: true, defaultsToKey: true },
    ];
    if (!isOn || form.listAt(INPUTS).length !== 1) form.set(STATE, isOn ? {} : undefined);
    else form.edit([STATE, { groupBy: name }], ...(found < 0 ? [key] : []));
  }
  const remembers = form.at(STATE) !== undefined;
  return (
    <Card title="Its memory">
      <Stack gap={3}>
        <Checkbox isSelected={remembers} onChange={remember}>
          It remembers something from one event to the next
        </Checkbox>
        {remembers && (
          <Grid>
            <Choice at={[...STATE, "groupBy"]} label="One memory for each" options={needed} unstated="Whole stream" />
          </Grid>
        )}
      </Stack>
    </Card>
  );
}
