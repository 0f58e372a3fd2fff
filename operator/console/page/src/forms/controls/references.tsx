// The controls whose value refers to something else: a Secret, a fact, or a field of each input.

import { Plus, X } from "lucide-react";

import { useGet } from "../../api";
import type { Choice } from "../../editor/planning";
import { TermPicker } from "../../knowledge/TermPicker";
import { entriesOf, getIn, isMapping, textOf, withValue, type Value } from "../../manifest";
import { Button, IconButton, ProblemNote } from "../../ui";
import styles from "../forms.module.css";
import { labelOf } from "../labels";
import { inside, itemsOf, useOffered, useOffers, usePorts, wordsOf, type ControlProps } from "../slots";
import { Group } from "./Group";
import { candidatesOf, PickOne } from "./picks";
import { Text } from "./texts";

export const NO_INPUT = "Connect the step to see its fields.";

export function Secret(props: ControlProps) {
  const onChange = (value: Value | undefined) =>
    props.onChange(isMapping(value) && entriesOf(value).length ? value : undefined);
  return (
    <Group {...wordsOf(props)}>
      <div className={styles.pair}>
        <Text {...inside({ ...props, onChange }, "name")} label="Name of the Secret" />
        <Text {...inside({ ...props, onChange }, "key")} label="Its key" />
      </div>
    </Group>
  );
}

export function Fact(props: ControlProps) {
  const asked = getIn(props.value, ["knowledge"]);
  const instance = textOf(getIn(asked, ["instance"])) ?? "";
  const params = { instance, like: useOffered(props.path).like?.join(" ") };
  const facts = useGet<Choice[]>("facts", { params, enabled: instance !== "" });
  const ask = (key: string, value: Value | undefined) => props.onChange({ knowledge: withValue(asked, [key], value) });
  const property = getIn(asked, ["property"]);
  const found = facts.data?.find((fact) => fact.id === property);
  return (
    <Group {...wordsOf(props)} error={property === undefined ? undefined : props.error}>
      <div className={styles.card}>
        <TermPicker kind="instance" label="Of" value={instance} onChange={(term) => ask("instance", term)} />
        <PickOne
          {...inside(props, "knowledge")}
          label="Fact"
          noun="fact"
          description={found && `Now ${found.detail}. The pipeline follows when it changes.`}
          empty={
            instance
              ? "None of its facts fits. Check the step's field, or add one under Knowledge."
              : "First choose what it is about."
          }
          candidates={candidatesOf(facts.data)}
          value={property}
          onChange={(value) => ask("property", value)}
        />
        <ProblemNote problem={facts.error} />
      </div>
    </Group>
  );
}

/** Each part is a field that all inputs have, or a field for each of them. */
export function Key(props: ControlProps) {
  const { inputs } = useOffers();
  const { implied = [] } = useOffered(props.path);
  const ports = usePorts();
  const parts = props.value === undefined ? implied : itemsOf(props.value);
  const nameIn = (part: Value, port: string) => textOf(part) ?? textOf(getIn(part, [port]));
  const choose = (index: number, part: Value, port: string, chosen: Value | undefined) => {
    const names = ports.map((other, at) => {
      const same = inputs[at]?.find((field) => field.id === chosen)?.id;
      return other === port ? chosen : (nameIn(part, other) ?? same);
    });
    const isShared = names.every((name) => name === chosen);
    props.onChange(
      withValue(parts, [index], isShared ? chosen : Object.fromEntries(ports.map((it, at) => [it, names[at]]))),
    );
  };
  const isBegun = parts.every((part) => ports.every((port) => nameIn(part, port)));
  return (
    <Group {...wordsOf(props)} error={isBegun ? props.error : "Choose a field of each input."}>
      {parts.map((part, index) => (
        <div key={index} className={styles.pair}>
          {ports.map((port, at) => (
            <PickOne
              {...inside(props, index)}
              key={port}
              label={labelOf(port)}
              empty={NO_INPUT}
              candidates={candidatesOf(inputs[at])}
              value={nameIn(part, port)}
              onChange={(chosen) => choose(index, part, port, chosen)}
            />
          ))}
          <IconButton
            icon={X}
            label={`Remove part ${index + 1} of ${props.label}`}
            onPress={() => props.onChange(withValue(parts, [index], undefined))}
          />
        </div>
      ))}
      <Button size="small" icon={Plus} className={styles.add} onPress={() => props.onChange([...parts, {}])}>
        Add fields that must be equal
      </Button>
    </Group>
  );
}
