// The controls into which one types.

import { useRef, useState } from "react";

import type { Choice } from "../../editor/planning";
import { getIn, inline, parse, toYaml, type Value } from "../../manifest";
import { Button, Select, TextField } from "../../ui";
import styles from "../forms.module.css";
import { usePorts, wordsOf, type ControlProps } from "../slots";
import { joinDuration, readNumber, readText, showText, splitDuration, useTyped, type Measure } from "../typing";

const OFFERED_FIELDS = 24;

export function Text({ multiline, type, ...props }: ControlProps & { multiline?: boolean; type?: string }) {
  const text = showText(props.value);
  // A single line would drop the line breaks.
  const isLong = multiline || text.includes("\n");
  const onChange = (typed: string) => props.onChange(readText(typed));
  return <TextField {...wordsOf(props)} multiline={isLong} mono={multiline} {...{ type, onChange }} value={text} />;
}

export function PlainNumber(props: ControlProps) {
  const [text, type] = useTyped(props.value, props.onChange, showText, readNumber);
  return <TextField {...wordsOf(props)} value={text} onChange={type} />;
}

const SPANS = [
  { id: "ms", label: "milliseconds" },
  { id: "s", label: "seconds" },
  { id: "m", label: "minutes" },
  { id: "h", label: "hours" },
  { id: "d", label: "days" },
];

export function Duration({ takesEvents, ...props }: ControlProps & { takesEvents: boolean }) {
  const usual = splitDuration(props.placeholder ?? "");
  const show = (value: Value | undefined): Measure =>
    splitDuration(showText(value)) ?? { number: showText(value), unit: value == null ? (usual?.unit ?? "s") : "" };
  const read = (typed: Measure) => (typed.unit ? joinDuration(typed) : readText(typed.number));
  const [typed, type] = useTyped(props.value, props.onChange, show, read);
  const typeNumber = (number: string) => type({ number, unit: /[a-z]/.test(number) ? "" : typed.unit || "s" });
  return (
    <div className={styles.measure}>
      <TextField
        {...wordsOf(props)}
        className={styles.amount}
        placeholder={usual?.number ?? props.placeholder}
        value={typed.number}
        onChange={typeNumber}
        onBlur={() => typed.unit || type(show(props.value))}
      />
      <Select
        hideLabel
        className={styles.unit}
        label={`Unit of ${props.label}`}
        placeholder="as typed"
        options={takesEvents ? [...SPANS, { id: "events", label: "events" }] : SPANS}
        value={typed.unit || null}
        onChange={(unit) => type({ number: /^[\d.]*/.exec(typed.number)?.[0] ?? "", unit })}
      />
    </div>
  );
}

const inCode = (name: string) => (/^[A-Za-z_][\w.]*$/.test(name) ? name : `\`${name}\``);

/** An expression or a template, with a button for each field that puts its name at the cursor. */
export function Code({
  fields,
  isTemplate,
  ...props
}: ControlProps & { fields?: Choice[] | null; isTemplate?: boolean }) {
  const [text, box] = [showText(props.value), useRef<HTMLDivElement>(null)];
  const [wasEntered, enter] = useState(false);
  const insert = (name: string) => {
    const area = box.current?.querySelector("textarea");
    if (!area) return;
    area.setRangeText(isTemplate ? `{${inCode(name)}}` : inCode(name), area.selectionStart, area.selectionEnd, "end");
    props.onChange(area.value);
    area.focus();
  };
  return (
    <div ref={box} className={styles.group}>
      <TextField
        {...wordsOf(props)}
        multiline
        mono
        rows={2}
        value={text}
        onChange={(typed) => props.onChange(readText(typed))}
        onFocus={() => enter(true)}
      />
      {wasEntered && Boolean(fields?.length) && (
        <div role="group" aria-label="Insert a field" className={styles.chips}>
          {fields?.slice(0, OFFERED_FIELDS).map(({ id }) => (
            <Button key={id} size="small" className="mono" onPress={() => insert(id)}>
              {id}
            </Button>
          ))}
        </div>
      )}
    </div>
  );
}

/** Any value. Text that is no YAML yet changes nothing. */
export function Pattern(props: ControlProps) {
  const [first = "STEP", second = first] = usePorts();
  const placeholder = `sequence:\n  - {event: ${first}, as: a}\n  - {event: ${second}, as: b}`;
  return <Yaml {...props} placeholder={placeholder} isBlock />;
}

export function Yaml({ isBlock, ...props }: ControlProps & { isBlock?: boolean }) {
  const show = (value: Value | undefined) => (value === undefined ? "" : (isBlock ? toYaml : inline)(value));
  const read = (text: string) => (parse(text).flaw ? props.value : (getIn(parse(text).documents, [0]) ?? undefined));
  const [text, type] = useTyped(props.value, props.onChange, show, read);
  const flaw = parse(text).flaw;
  const error = flaw ? `This is not YAML yet: ${flaw.message}.` : props.error;
  return (
    <TextField {...wordsOf(props)} multiline mono rows={isBlock ? 10 : 2} error={error} value={text} onChange={type} />
  );
}
