// What an element needs, asks for and gives.

import type { ReactNode } from "react";

import type { ElementSpec, Output, Parameter, Requirement } from "../../forms/description";
import { getIn, inline, listOf, textOf, type Value } from "../../manifest";
import { Badge, Prose, Stack } from "../../ui";
import styles from "./element.module.css";
import { EMITS, NEEDED_TYPES, PARAMETER_TYPES, STRATEGIES } from "./words";

const spelled = (value: Value) => (typeof value === "string" ? value : inline(value));
const joined = (parts: unknown[]) => parts.filter((part) => typeof part === "string" && part).join(", ");

/** `quantitykind:VolumeFlowRate` is "volume flow rate". */
const plainly = (term: string) =>
  term
    .replace(/^.*[:#/]/, "")
    .replace(/(?<=[a-z])(?=[A-Z])/g, " ")
    .toLowerCase();

function needs({ type, many, means, unit, defaultsToKey }: Requirement) {
  const what = `${many ? "Fields" : "A field"}${type ? `: ${NEEDED_TYPES[type]?.toLowerCase()}` : ""}`;
  const key = defaultsToKey && "the stream's key unless chosen";
  return joined([what, means && `meaning ${plainly(means)}`, unit && `in ${unit}`, key]);
}

function takes(it: Parameter) {
  const choices = (it.oneOf ?? it.anyOf)?.map(spelled).join(", ");
  const what = it.instanceOf
    ? `From the knowledge: ${plainly(it.instanceOf)}`
    : choices
      ? `${it.oneOf ? "One" : "Any"} of ${choices}`
      : it.type && PARAMETER_TYPES[it.type];
  const standard = it.default !== undefined && `${spelled(it.default)} unless set`;
  const unit = it.unitOf ? `in the unit of ${it.unitOf}` : it.unit && `in ${it.unit}`;
  return joined([what, it.many && "several", unit, standard]);
}

function gives(output: Output) {
  const name = (field: Value) => ["name", "copy", "replaces"].map((key) => textOf(getIn(field, [key]))).find(Boolean);
  const fields = listOf(getIn(output, ["fields"])).map(name);
  const listed = fields.length > 0 ? `: ${joined([...new Set(fields)])}` : "";
  return `${STRATEGIES[output.strategy]}${listed}${output.emits ? `. ${EMITS[output.emits]}` : ""}`;
}

interface Line {
  name: string;
  what: string;
  description?: string;
  optional?: boolean;
}

const settings = (parameters: Parameter[] = [], above = ""): Line[] =>
  parameters
    .filter(({ table }) => !table)
    .flatMap((it) => [
      { ...it, name: above + it.name, what: takes(it) },
      ...(it.type === "record" ? settings(it.members, `${above}${it.name} › `) : []),
    ]);

export function Summary({ spec }: { spec: ElementSpec }) {
  const { inputs = [], outputs = [] } = spec;
  const needed = inputs.flatMap(({ name, description, many, fields = [] }): Line[] => [
    ...(inputs.length > 1 || fields.length === 0
      ? [{ name, description, what: many ? "Any number of streams with the same fields" : "A stream" }]
      : []),
    ...fields.map((field) => ({ ...field, what: needs(field) })),
  ]);
  return (
    <Stack gap={4}>
      {spec.description && (
        <p>
          <Prose>{spec.description}</Prose>
        </p>
      )}
      <Lines title="Needs" lines={needed} />
      <Lines title="Settings" lines={settings(spec.parameters)} />
      <Lines title="Gives" lines={outputs.map((output) => ({ ...output, what: gives(output) }))} />
    </Stack>
  );
}

export function Lines({ title, lines }: { title: string; lines: Line[] }): ReactNode {
  if (lines.length === 0) return null;
  return (
    <div>
      <h3 className={styles.heading}>{title}</h3>
      <dl className={styles.lines}>
        {lines.map(({ name, what, description, optional }, index) => (
          <div key={index}>
            <dt>{name}</dt>
            <dd>
              {what} {optional && <Badge tone="neutral">optional</Badge>}
              {description && (
                <div className="muted">
                  <Prose>{description}</Prose>
                </div>
              )}
            </dd>
          </div>
        ))}
      </dl>
    </div>
  );
}
