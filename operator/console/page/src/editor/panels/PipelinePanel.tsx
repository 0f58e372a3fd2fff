import { getIn, listOf, withValue, isMapping, type Mapping, type Path, type Value } from "../../manifest";
import { NumberField, Select, Stack, Switch, TextField } from "../../ui";
import { RESOURCE_NAME } from "../edits";
import type { Editor } from "../useEditor";
import { NameField, RESOURCE_NAME_RULE } from "./NameField";
import styles from "./panels.module.css";

interface Setting {
  /** Under `spec`, with dots. */
  key: string;
  label: string;
  description?: string;
  placeholder?: string;
  type?: "lines" | "count";
  /** The first is the default, and is not written. */
  choices?: Record<string, string>;
}

const COMMON: Setting[] = [
  { key: "title", label: "Title", placeholder: "A short name, for people" },
  { key: "description", label: "Description", placeholder: "What it is for", type: "lines" },
  {
    key: "startFrom",
    label: "When first started, read",
    choices: { earliest: "All events that are still kept", latest: "Only new events" },
  },
  {
    key: "onStateChange",
    label: "If a change upsets a step's memory",
    choices: { refuse: "Hold the change back", reset: "Let them forget", rebuild: "Rebuild it from past events" },
  },
];

const RARE: Setting[] = [
  {
    key: "delivery",
    label: "After a failure, an event takes effect",
    choices: { exactlyOnce: "Exactly once", atLeastOnce: "At least once, but sooner" },
  },
  {
    key: "mediation",
    label: "If units or transports differ",
    choices: { auto: "Add a step that converts", none: "Refuse" },
  },
  { key: "fusion", label: "Steps run", choices: { auto: "Together where they can", none: "Each by itself" } },
  { key: "tasks", label: "Tasks", type: "count", description: "How many ways its work is split." },
  { key: "run", label: "Run", type: "count", placeholder: "1", description: "A new number starts it afresh." },
  { key: "until", label: "Finish at", placeholder: "Never", description: "A time such as 2030-04-01T00:00:00Z." },
  { key: "commitInterval", label: "Commit results every", placeholder: "100ms" },
  { key: "topics.retention", label: "Keep its events for", description: "A duration such as 12h or 7d." },
  { key: "topics.replication", label: "Copies of its events", type: "count" },
];

export function PipelineName({ editor, isEager }: { editor: Editor; isEager?: boolean }) {
  return (
    <NameField
      label="Pipeline name"
      value={editor.name}
      description={editor.base.version === undefined ? undefined : "Another name makes a copy."}
      check={(name) => (RESOURCE_NAME.test(name) ? undefined : RESOURCE_NAME_RULE)}
      onCommit={editor.rename}
      isEager={isEager}
    />
  );
}

export function PipelinePanel({ editor }: { editor: Editor }) {
  const { pipeline, pipelines } = editor;

  function set(path: Path, value: Value | undefined) {
    editor.edit((pipeline) => {
      const changed = withValue(pipeline, path, value);
      const parent = getIn(changed, path.slice(0, -1));
      const isEmpty = path.length > 2 && isMapping(parent) && Object.keys(parent).length === 0;
      return (isEmpty ? withValue(changed, path.slice(0, -1), undefined) : changed) as Mapping;
    }, path.join("."));
  }

  function field({ key, type, choices, ...words }: Setting) {
    const path = ["spec", ...key.split(".")];
    const value = getIn(pipeline, path) ?? undefined;
    const problem = editor.diagnostics.find(({ step, at }) => !step && `.${at.join(".")}`.endsWith(`.${key}`));
    const props = { ...words, error: problem?.message };
    if (choices) {
      const [usual = ""] = Object.keys(choices);
      const chosen = String(value ?? usual);
      const options = Object.entries({ [chosen]: chosen, ...choices }).map(([id, label]) => ({ id, label }));
      options.sort((a, b) => Object.keys(choices).indexOf(a.id) - Object.keys(choices).indexOf(b.id));
      const choose = (id: string) => set(path, id === usual ? undefined : id);
      return <Select key={key} {...props} options={options} value={chosen} onChange={choose} />;
    }
    if (type === "count") {
      const count = (to: number) => set(path, Number.isNaN(to) ? undefined : to);
      return <NumberField key={key} {...props} minValue={1} step={1} value={Number(value)} onChange={count} />;
    }
    const write = (text: string) => set(path, text || undefined);
    return <TextField key={key} {...props} multiline={type === "lines"} value={String(value ?? "")} onChange={write} />;
  }

  return (
    <>
      <div className={styles.heading}>
        <h2>Pipeline</h2>
      </div>
      {pipelines.length > 1 && (
        <Select
          label="Of this file's pipelines, edit"
          options={pipelines.map(({ name }, at) => ({ id: String(at), label: name }))}
          value={String(pipelines.findIndex(({ value }) => value === pipeline))}
          onChange={(at) => editor.choose(Number(at))}
        />
      )}
      <PipelineName editor={editor} />
      {COMMON.map(field)}
      <Switch
        isSelected={getIn(pipeline, ["spec", "suspend"]) === true}
        onChange={(isOn) => set(["spec", "suspend"], isOn || undefined)}
      >
        Keep it stopped
      </Switch>
      <details className={styles.more}>
        <summary>More settings</summary>
        <Stack>
          {RARE.map(field)}
          <NameField
            label="Brokers"
            description="For steps that name none, where there are several of one kind."
            value={listOf(getIn(pipeline, ["spec", "brokers"])).join(", ")}
            check={() => undefined}
            onCommit={(text) => set(["spec", "brokers"], text.match(/[^\s,]+/g)?.slice())}
          />
        </Stack>
      </details>
    </>
  );
}
