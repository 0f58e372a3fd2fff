import { Plus, Trash2 } from "lucide-react";

import type { Path } from "../../manifest";
import { Badge, Button, ComboBox, IconButton, Prose, Row, TextField } from "../../ui";
import type { Column } from "../api";
import { Choice, optionsOf, Quantity, Term, Text, Toggle, Typed, Unit } from "../form/controls";
import { freeName, useForm } from "../form/draft";
import { Grid, More } from "../form/layout";
import { following, isNumber, retyped, TYPES, type Placed } from "./fields";
import { Glimpse } from "./Glimpse";
import styles from "./stream.module.css";

const ENCODINGS = optionsOf({
  text: "Text",
  epochSeconds: "Seconds since 1970",
  epochMillis: "Milliseconds since 1970",
  epochMicros: "Microseconds since 1970",
  epochNanos: "Nanoseconds since 1970",
});
const ZONES = Intl.supportedValuesOf("timeZone").map((id) => ({ id, label: id }));
const DETAILS = ["range", "quality", "oneOf", "encoding", "timezone", "pattern", "items"];

export function AddField({ to, children }: { to: Path; children: string }) {
  const form = useForm();
  const others = form.listAt(to);
  const add = () => form.set([...to, others.length], { name: freeName("field", others), type: "float" });
  return (
    <Button size="small" icon={Plus} onPress={add}>
      {children}
    </Button>
  );
}

export function FieldRow({ field, column, guess }: { field: Placed; column?: Column; guess?: string }) {
  const form = useForm();
  const { at, name, type, depth } = field;
  const own = form.textAt([...at, "name"]);
  const follow = (to?: string) => following(form.at(["spec"]), name, to);
  const rename = (to: string) =>
    form.edit([[...at, "name"], to], ...follow(name.slice(0, name.length - own.length) + to));
  const more = isNumber(type) ? "Range and quality" : type === "timestamp" ? "Time zone and notation" : "More";
  return (
    <div role="group" aria-label={`Field ${name}`} className={styles.field} style={{ marginInlineStart: depth * 24 }}>
      <div className={styles.main}>
        <TextField label="Name" mono value={own} onChange={rename} error={form.errorAt([...at, "name"])} />
        <TypeChoice at={at} label="Type" />
        <Term at={[...at, "means"]} label="Meaning" kind="property" />
        {isNumber(type) ? <Unit at={[...at, "unit"]} label="Unit" /> : <span />}
        <IconButton icon={Trash2} label={`Remove ${name}`} onPress={() => form.edit([at, undefined], ...follow())} />
      </div>
      {column && <Glimpse column={column} />}
      {guess && (
        <p className={styles.guess}>
          <Badge tone="info">Please check</Badge> <Prose>{guess}</Prose>
        </p>
      )}
      <More label={more} isNeeded={DETAILS.some((key) => form.errorAt([...at, key]))}>
        <Details at={at} type={type} />
      </More>
      {type === "object" && (
        <div>
          <AddField to={[...at, "fields"]}>Add a field to this group</AddField>
        </div>
      )}
    </div>
  );
}

function TypeChoice({ at, label }: { at: Path; label: string }) {
  const form = useForm();
  const retype = (type: string) => type !== form.at([...at, "type"]) && form.set(at, retyped(form.at(at), type));
  return <Choice at={[...at, "type"]} label={label} options={optionsOf(TYPES)} onChange={retype} />;
}

function Details({ at, type }: { at: Path; type: string }) {
  const form = useForm();
  const key = (...keys: string[]) => [...at, ...keys];
  const unit = form.textAt(key("unit"));
  const like = unit ? [unit] : undefined;
  return (
    <>
      {isNumber(type) && (
        <>
          <Grid>
            <Typed at={key("range", "min")} label="Lowest value" description="The sensor's range, in its unit." />
            <Typed at={key("range", "max")} label="Highest value" />
          </Grid>
          <Grid>
            <Quantity at={key("quality", "accuracy")} label="Accuracy" like={like} description="How far from true." />
            <Quantity at={key("quality", "precision")} label="Precision" like={like} description="How repeatable." />
            <Quantity at={key("quality", "resolution")} label="Resolution" like={like} description="The least step." />
          </Grid>
        </>
      )}
      {type === "timestamp" && <TimeDetails at={at} />}
      <Grid>
        {type === "list" && <TypeChoice at={key("items")} label="Type of its items" />}
        {isNumber(form.at(key("items", "type"))) && <Unit at={key("items", "unit")} label="Unit of its items" />}
        {(isNumber(type) || type === "string") && (
          <Typed at={key("oneOf")} many isText={type === "string"} label="Only these values" placeholder="Any" />
        )}
        <Text at={key("description")} label="Note" />
      </Grid>
      <Row gap={4} wrap>
        <Toggle at={key("optional")}>May be empty</Toggle>
        {isNumber(type) && <Toggle at={key("difference")}>Is a change, not a level</Toggle>}
      </Row>
    </>
  );
}

function TimeDetails({ at }: { at: Path }) {
  const form = useForm();
  const [encoding, zone, pattern] = [
    [...at, "encoding"],
    [...at, "timezone"],
    [...at, "pattern"],
  ];
  const encode = (id: string) =>
    id ? form.edit([encoding, id], [zone, undefined], [pattern, undefined]) : form.set(encoding, undefined);
  const stated = form.textAt(zone) || "UTC";
  const zones = [...new Set(["UTC", stated])].filter((id) => !ZONES.some((it) => it.id === id));
  return (
    <Grid>
      <Choice at={encoding} label="Written as" options={ENCODINGS} implied="text" onChange={encode} />
      {(form.textAt(encoding) || "text") === "text" && (
        <>
          <ComboBox
            label="Time zone"
            description="Of times that name none."
            options={[...zones.map((id) => ({ id, label: id })), ...ZONES]}
            value={stated}
            onChange={(id) => form.set(zone, id && id !== "UTC" ? id : undefined)}
            error={form.errorAt(zone)}
          />
          <Text at={pattern} label="Pattern" mono description="%d/%m/%Y %H:%M reads 31/12/2025 18:30." />
        </>
      )}
    </Grid>
  );
}
