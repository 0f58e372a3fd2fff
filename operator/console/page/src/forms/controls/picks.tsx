// The controls that choose among fields, instances or fixed values.

import { useState } from "react";

import type { Choice } from "../../editor/planning";
import { equal, inline, type Value } from "../../manifest";
import { Checkbox, ComboBox, counted, Prose, SearchField, Select } from "../../ui";
import styles from "../forms.module.css";
import { itemsOf, wordsOf, type ControlProps } from "../slots";
import { Group } from "./Group";

/** From this many on, there is a search. */
const MANY = 16;
const MOST_SHOWN = 200;

export interface Candidate {
  value: Value;
  label: string;
  detail?: string;
  refusal?: string;
}

interface Props extends ControlProps {
  candidates: Candidate[];
  /** What they are, for the list of those that do not fit. */
  noun?: string;
  /** Why there is nothing to choose. */
  empty?: string;
}

export const candidatesOf = (choices: Choice[] | null | undefined): Candidate[] =>
  (choices ?? []).map(({ id, label, detail, refusal }) => ({ value: id, label: label ?? id, detail, refusal }));

/** Those that would do, and whatever is chosen now. */
function offer(candidates: Candidate[], chosen: Value[]): Candidate[] {
  const isAmong = (values: Value[], value: Value) => values.some((other) => equal(other, value));
  const listed = candidates.filter((it) => !it.refusal || isAmong(chosen, it.value));
  const values = listed.map((it) => it.value);
  const others = chosen.filter((value, at) => !isAmong([...values, ...chosen.slice(0, at)], value));
  return [...listed, ...others.map((value) => ({ value, label: typeof value === "string" ? value : inline(value) }))];
}

function Refused({ candidates, noun = "choice" }: Pick<Props, "candidates" | "noun">) {
  const refused = candidates.filter((it) => it.refusal);
  if (!refused.length) return null;
  return (
    <details className={styles.refused}>
      <summary>
        {counted(refused.length, noun)} {refused.length === 1 ? "does" : "do"} not fit
      </summary>
      <ul>
        {refused.slice(0, MOST_SHOWN).map(({ label, refusal = "" }, index) => (
          <li key={index}>
            {!refusal.includes(`\`${label}\``) && `${label}: `}
            <Prose>{refusal}</Prose>
          </li>
        ))}
      </ul>
    </details>
  );
}

export function PickOne({ candidates, noun, empty, ...props }: Props) {
  const chosen = props.value === undefined || props.value === "" ? [] : [props.value];
  const offered = offer(candidates, chosen);
  const Control = offered.length > MANY ? ComboBox : Select;
  return (
    <div className={styles.group}>
      <Control
        {...wordsOf(props)}
        empty={offered.length ? undefined : empty}
        options={offered.map(({ value, label, detail }) => ({ id: inline(value), label, description: detail }))}
        value={chosen.map((value) => inline(value))[0]}
        onChange={(id) => props.onChange(offered.find((it) => inline(it.value) === id)?.value)}
      />
      <Refused candidates={candidates} noun={noun} />
    </div>
  );
}

interface TicksProps extends Props {
  /** What is taken while it is left out. */
  implied?: Value[];
  /** An empty list is a choice, and not the same as none. */
  keepsEmpty?: boolean;
}

export function Ticks({ candidates, noun, empty, implied = [], keepsEmpty, ...props }: TicksProps) {
  const [search, setSearch] = useState("");
  const chosen = props.value === undefined ? implied : itemsOf(props.value);
  const offered = offer(candidates, chosen);
  const shown = offered.filter((it) => it.label.toLowerCase().includes(search.toLowerCase())).slice(0, MOST_SHOWN);
  const tick = (value: Value, isTicked: boolean) => {
    const next = isTicked ? [...chosen, value] : chosen.filter((other) => !equal(other, value));
    props.onChange(next.length || keepsEmpty ? next : undefined);
  };
  return (
    <Group {...wordsOf(props)}>
      {offered.length > MANY && <SearchField label={`Search in ${props.label}`} value={search} onChange={setSearch} />}
      <div className={styles.ticks} data-short={offered.every((it) => !it.detail) || undefined}>
        {shown.map(({ value, label, detail }) => (
          <Checkbox
            key={inline(value)}
            isSelected={chosen.some((other) => equal(other, value))}
            onChange={(isTicked) => tick(value, isTicked)}
          >
            <span className={styles.tick}>{label}</span> {detail && <span className={styles.hint}>{detail}</span>}
          </Checkbox>
        ))}
        {!shown.length && <p className={styles.hint}>{offered.length ? "Nothing matches." : empty}</p>}
      </div>
      <Refused candidates={candidates} noun={noun} />
    </Group>
  );
}
