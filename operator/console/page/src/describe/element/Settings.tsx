import type { Path, Value } from "../../manifest";
import { Card, Row, Select } from "../../ui";
import { Choice, optionsOf, Term, Text, Toggle, Typed, Unit } from "../form/controls";
import { freeName, useForm, type Edit } from "../form/draft";
import { Grid, Items, More } from "../form/layout";
import { useNeeded } from "./Inputs";
import { PARAMETER_TYPES } from "./words";

/** These are told by a key of their own, in place of `type`. */
const WITHOUT_TYPE = { oneOf: "One of a list", anyOf: "Any of a list", instanceOf: "Thing from the knowledge" };
const KINDS = optionsOf({ ...PARAMETER_TYPES, ...WITHOUT_TYPE });

/** The keys that the form shows only for some kinds. */
const OWN_KEYS: Record<string, string[]> = {
  float: ["unit", "unitOf", "min", "max", "difference"],
  integer: ["unit", "unitOf", "min", "max", "difference"],
  duration: ["min", "max"],
  quantity: ["units"],
  value: ["typeOf"],
  unit: ["unitOf"],
  record: ["members"],
  oneOf: ["oneOf"],
  anyOf: ["anyOf"],
  instanceOf: ["instanceOf"],
};
const STARTS: Record<string, Value> = { oneOf: [], anyOf: [], instanceOf: "" };

export function Settings() {
  return (
    <Card title="Its settings" description="The editor makes a step's form from these.">
      <List at={["spec", "parameters"]} add="Add a setting" />
    </Card>
  );
}

function List({ at, add }: { at: Path; add: string }) {
  return (
    <Items at={at} noun="setting" add={add} fresh={(others) => ({ name: freeName("limit", others), type: "float" })}>
      {(setting) => <Setting at={setting} />}
    </Items>
  );
}

function Setting({ at }: { at: Path }) {
  const form = useForm();
  const needed = useNeeded();
  const key = (name: string) => [...at, name];
  const kind = form.textAt(key("type")) || Object.keys(WITHOUT_TYPE).find((it) => form.at(key(it)) !== undefined);
  const has = (name: string, of = kind) => OWN_KEYS[of ?? ""]?.includes(name);
  function turn(to: string) {
    if (to === kind) return;
    const dropped = [...(OWN_KEYS[kind ?? ""] ?? []).filter((name) => !has(name, to)), "default"];
    const stated: Edit[] =
      to in STARTS
        ? [
            [key("type"), undefined],
            [key(to), STARTS[to]],
          ]
        : [[key("type"), to]];
    form.edit(...dropped.map((name): Edit => [key(name), undefined]), ...stated);
  }
  return (
    <>
      <Grid>
        <Text at={key("name")} label="Name" mono isRequired />
        <Select label="Takes" options={KINDS} value={kind} onChange={turn} error={form.errorAt(key("type"))} />
        {(kind === "oneOf" || kind === "anyOf") && (
          <Typed at={key(kind)} label="Choices" placeholder="low, high" many isRequired />
        )}
        {has("instanceOf") && <Term at={key("instanceOf")} label="Of the class" kind="class" isRequired />}
        {has("unitOf") && <Choice at={key("unitOf")} label="In the unit of" options={needed} unstated="No field" />}
        {has("unit") && !form.at(key("unitOf")) && <Unit at={key("unit")} label="Unit" />}
        {has("units") && <Typed at={key("units")} label="Units" placeholder="m, deg" many isText />}
        {has("typeOf") && <Choice at={key("typeOf")} label="Of the type of" options={needed} />}
        {kind !== "record" && (
          <Typed
            at={key("default")}
            label="Default"
            many={kind === "anyOf" || form.at(key("many")) === true}
            isText={kind === "string"}
          />
        )}
      </Grid>
      {has("members") && <List at={key("members")} add="Add a setting to this group" />}
      <More label="Explanation, bounds and more">
        <Text at={key("description")} label="What it does" />
        {has("min") && (
          <Grid>
            <Typed at={key("min")} label="At least" />
            <Typed at={key("max")} label="At most" />
          </Grid>
        )}
        <Row gap={4} wrap>
          <Toggle at={key("optional")}>May be left out</Toggle>
          <Toggle at={key("many")}>Takes a list</Toggle>
          {has("difference") && <Toggle at={key("difference")}>Is a change, not a level</Toggle>}
          {form.at(["spec", "state"]) && <Toggle at={key("keepsState")}>May change without a loss of memory</Toggle>}
        </Row>
      </More>
    </>
  );
}
