import { useId } from "react";

import { Card, Checkbox, Row, Stack } from "../../ui";
import { Choice, optionsOf, Quantity, Text } from "../form/controls";
import { useForm } from "../form/draft";
import { Grid, Hint, More } from "../form/layout";
import { FIELDS, KEY, placed, TIME } from "./fields";
import styles from "./stream.module.css";

const OUT_OF_RANGE = optionsOf({ pass: "Let the event pass", reject: "Make it a dead letter" });
const LATENCY = ["spec", "quality", "latency"];
const DELAY = ["spec", "time", "maxDelay"];

export function TimeCard() {
  const form = useForm();
  const id = useId();
  const fields = placed(form.at(FIELDS));
  const key = form.listAt(KEY);
  const named = (names: string[]) => [...new Set(names)].filter(Boolean);
  const keys = named(fields.filter((it) => /^(string|integer)$/.test(it.type) || key.includes(it.name)).map(nameOf));
  const times = named(fields.filter(({ type }) => type === "timestamp").map(nameOf));
  const choose = (name: string, isPart: boolean) => {
    const parts = isPart ? [...key, name] : key.filter((part) => part !== name);
    form.set(KEY, parts.length > 0 ? parts : undefined);
  };
  return (
    <Card title="3. Devices and time">
      <Stack gap={4}>
        <div role="group" aria-labelledby={id} className={styles.key}>
          <strong id={id}>Key</strong>
          <Hint>
            If several devices send on this stream: the fields that tell them apart. Steps then treat each alone.
          </Hint>
          <Row gap={4} wrap>
            {keys.length === 0 && <Hint>No field is text or a whole number, so there is nothing to choose.</Hint>}
            {keys.map((name) => (
              <Checkbox key={name} isSelected={key.includes(name)} onChange={(isPart) => choose(name, isPart)}>
                {name}
              </Checkbox>
            ))}
          </Row>
        </div>
        <Grid>
          <Choice
            at={TIME}
            label="Time of an event"
            options={times.map((name) => ({ id: name, label: name }))}
            unstated={times.length === 0 ? "When it arrives" : "The only date and time"}
          />
          <Quantity
            at={["spec", "quality", "frequency"]}
            label="How often each sends"
            like={["Hz"]}
            description="A device that falls silent is reported."
          />
        </Grid>
        <More label="Delays and values out of range" isNeeded={Boolean(form.errorAt(DELAY) ?? form.errorAt(LATENCY))}>
          <Grid>
            <Text at={DELAY} label="Out of order by up to" placeholder="1s" description="Older events are late." />
            <Text at={LATENCY} label="Reaches the broker within" description="Such as 200 ms or 5m." />
            <Choice at={["spec", "outOfRange"]} label="A value out of range" options={OUT_OF_RANGE} implied="pass" />
          </Grid>
        </More>
      </Stack>
    </Card>
  );
}

const nameOf = ({ name }: { name: string }) => name;
