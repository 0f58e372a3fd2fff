import type { Diagnostic } from "../api";
import { entriesOf, equal, getIn, isMapping, type Path, type Value } from "../manifest";
import type { ElementSpec, Field, Parameter } from "./description";
import styles from "./forms.module.css";
import { Settings } from "./Setting";
import { OffersContext, type Remark } from "./slots";

interface Props {
  spec: ElementSpec;
  /** Those of the stream that it feeds. */
  fields: Field[];
  value: Value | undefined;
  onChange: (path: Path, value: Value | undefined) => void;
  /** Of the whole stream. */
  diagnostics?: readonly Diagnostic[];
}

const WITH = "spec.adapter.with.";

const namesOf = (fields: Field[]): string[] =>
  fields.flatMap(({ name, fields = [] }) => [name, ...namesOf(fields).map((inner) => `${name}.${inner}`)]);

const fieldParameters = (parameters: Parameter[] = []): string[] =>
  parameters.flatMap(({ name, type, members }) =>
    type === "field" ? [name] : fieldParameters(members).map((inner) => `${name}.${inner}`),
  );

function remarkOf({ severity, code, message, help, path }: Diagnostic): Remark[] {
  if (!path?.startsWith(WITH)) return [];
  const at = path
    .slice(WITH.length)
    .split(/[.[\]]+/)
    .filter(Boolean);
  const sentence = `${message.replace(/^\w+ `[^`]*`: /, "")}.`;
  return [{ severity, code, message: sentence, help: help ?? undefined, at, unfinished: code === "missing-parameter" }];
}

/** The `with` of a stream's adapter. */
export function AdapterForm({ spec, fields, value, onChange, diagnostics = [] }: Props) {
  const choices = namesOf(fields).map((id) => ({ id }));
  const offered = Object.fromEntries(fieldParameters(spec.parameters).map((it) => [it, { fields: choices }]));
  const change = (next: Value | undefined) => {
    const names = [value, next].flatMap((it) => (isMapping(it) ? entriesOf(it).map(([name]) => name) : []));
    const changed = names.find((name) => !equal(getIn(value, [name]), getIn(next, [name])));
    if (changed !== undefined) onChange([changed], getIn(next, [changed]));
  };
  return (
    <OffersContext value={{ element: spec, offered, inputs: [choices] }}>
      <div className={styles.form}>
        <Settings
          parameters={spec.parameters ?? []}
          path={[]}
          value={value}
          onChange={change}
          remarks={diagnostics.flatMap(remarkOf)}
        />
      </div>
    </OffersContext>
  );
}
