import { isFilledIn, type ElementSpec, type Parameter } from "../../forms/description";
import styles from "../../forms/forms.module.css";
import { Fold, Setting, Settings } from "../../forms/Setting";
import { OffersContext, remarksAt, type Slot } from "../../forms/slots";
import { getIn, type Path, type Value } from "../../manifest";
import { Diagnostics, Loading, ProblemNote, Table } from "../../ui";
import { useDebounced } from "../../ui/useDebounced";
import { useCatalog, useStepForm, type Choice, type Draft } from "../planning";

interface Props {
  draft: Draft;
  step: string;
  /** The step as the manifest has it. */
  value: Value | undefined;
  onChange: (path: Path, value: Value | undefined) => void;
}

const optional = (name: string, rest: Omit<Parameter, "name">): Parameter => ({ name, optional: true, ...rest });

const WHERE = optional("where", {
  type: "expression",
  description: 'A condition that its events must meet, such as `flow > quantity("5 L/min")`. The others are left out.',
});
const SCALE = [
  optional("replicas", { type: "integer", default: 1, description: "How many pods share the work." }),
  optional("maxReplicas", { type: "integer", description: "With this, more pods start while it falls behind." }),
];
const STATE_LIMIT = optional("stateLimit", {
  type: "string",
  default: "256Mi",
  description: "The memory that it may take for what it remembers.",
});
const FAILOVER = optional("failover", {
  type: "record",
  members: [
    optional("after", { type: "duration", description: "How long the stream may be silent before a standby is used." }),
    optional("backAfter", { type: "duration", description: "How long it must be steady before it is used again." }),
  ],
});

/** A field requirement is set like a parameter that names fields. */
function parametersOf({ inputs = [], parameters = [] }: ElementSpec): Parameter[] {
  const requirements = inputs.flatMap((input) => input.fields ?? []);
  const fields = requirements.map(({ name, description, many, optional }): Parameter => {
    return { name, description, many, optional, type: "field" };
  });
  return [...fields.filter((it) => !it.optional), ...parameters, ...fields.filter((it) => it.optional)];
}

function howItRuns({ state, runtimes = [], runtime }: ElementSpec): Parameter[] {
  const others = runtimes.map(({ name }) => name);
  const choice = optional("runtime", { oneOf: others, description: "The engine that runs it, if not its own." });
  const cluster = optional("cluster", { type: "string", description: "On Flink: one of the installation's clusters." });
  const onFlink = runtime === "flink" || others.includes("flink");
  return [...SCALE, ...(state ? [STATE_LIMIT] : []), ...(others.length ? [choice] : []), ...(onFlink ? [cluster] : [])];
}

export function StepForm({ draft, step, value, onChange }: Props) {
  const asked = useStepForm({ ...draft, yaml: useDebounced(draft.yaml, 150) }, step);
  const streams = useCatalog().data?.streams ?? [];
  const form = asked.data;
  if (!form) return asked.error ? <ProblemNote problem={asked.error} onRetry={asked.refetch} /> : <Loading />;

  const { element, diagnostics } = form;
  const slot = (key: string): Slot => ({
    value: getIn(value, [key]) ?? undefined,
    onChange: (next) => onChange([key], next),
    // No reference of an element starts so.
    path: [`step ${key}`],
    remarks: remarksAt(diagnostics, key),
  });
  const stream = getIn(value, ["stream"]);
  const standby = optional("standby", {
    description: "The streams that stand in when this one fails, best first.",
    // The word `any` is no list of streams.
    ...(getIn(value, ["standby"]) === "any"
      ? { type: "string" }
      : { anyOf: streams.map(({ name }) => name).filter((name) => name !== stream) }),
  });
  const folds: [string, Parameter[]][] = [];
  if (element?.inputs?.length) folds.push(["Only some events", [WHERE]]);
  if (element) folds.push(["How it runs", howItRuns(element)]);
  if (stream !== undefined) folds.push(["Standbys", [standby, FAILOVER]]);

  const parameters = element ? parametersOf(element) : [];
  const folded = folds.flatMap(([, parameters]) => parameters.map(({ name }) => name));
  const hasControl = ([key = "", name = ""]: string[]) =>
    key === "with" && element
      ? parameters.some((it) => it.name === name && !isFilledIn(it)) || getIn(value, [key, name]) !== undefined
      : folded.includes(key);
  const general = diagnostics.filter(({ at }) => !hasControl(at));

  return (
    <OffersContext value={form}>
      <div className={styles.form} data-step-form={step} aria-busy={asked.isFetching}>
        <Diagnostics diagnostics={general.map((it) => (it.unfinished ? { ...it, severity: "warning" } : it))} />
        {element && <Settings {...slot("with")} path={[]} parameters={parameters} />}
        {element && !parameters.length && <p className={styles.hint}>It needs no settings.</p>}
        {form.fields.length > 0 && <Fields fields={form.fields} />}
        {folds.map(([label, parameters]) => (
          <Fold key={label} label={label} isNeeded={parameters.some(({ name }) => slot(name).value !== undefined)}>
            {parameters.map((it) => (
              <Setting {...slot(it.name)} key={it.name} parameter={it} />
            ))}
          </Fold>
        ))}
      </div>
    </OffersContext>
  );
}

function Fields({ fields }: { fields: Choice[] }) {
  const columns = [
    { id: "name", header: "Field", cell: (field: Choice) => field.id },
    { id: "detail", header: "Holds", cell: (field: Choice) => <span className="muted">{field.detail}</span> },
  ];
  return <Table dense label="Fields" rows={fields} rowKey={(field) => field.id} columns={columns} />;
}
