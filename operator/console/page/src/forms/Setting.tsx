// One parameter in a form, and the records and lists that hold more of them.

import { ArrowUp, Braces, Columns3, Eraser, Library, Pencil, Plus, Trash2 } from "lucide-react";
import { useState, type ReactNode } from "react";

import { entriesOf, equal, getIn, isMapping, withValue, type Value } from "../manifest";
import { Button, Menu, Prose, type MenuItem } from "../ui";
import { Control } from "./Control";
import { Group } from "./controls/Group";
import { candidatesOf, PickOne } from "./controls/picks";
import { Fact, NO_INPUT } from "./controls/references";
import { Yaml } from "./controls/texts";
import { inForm, isFilledIn, type Parameter, type Rule } from "./description";
import styles from "./forms.module.css";
import { choiceLabel, hintOf, labelOf } from "./labels";
import { isTicked, wayOf, type Way } from "./shapes";
import {
  errorOf,
  inside,
  itemsOf,
  referenceOf,
  sentenceOf,
  useOffered,
  useOffers,
  usePorts,
  wordsOf,
  type ControlProps,
  type Slot,
} from "./slots";

/** With more than this many, those that may be left out are folded away. */
const FEW = 5;

interface Props extends Slot {
  parameter: Parameter;
  label?: string;
  /** In place of "Clear", for an item of a list. */
  actions?: MenuItem[];
}

export function Setting({ parameter, label = labelOf(parameter.name), actions, ...slot }: Props) {
  const inputs = usePorts();
  const offered = useOffered(slot.path);
  const found = wayOf(parameter, slot.value, inputs);
  // A way that was asked for holds until a value of another way comes from elsewhere, as by undo.
  const [asked, ask] = useState<{ way: Way; value: Value | undefined }>();
  const way = asked && (asked.way === "yaml" || equal(asked.value, slot.value)) ? asked.way : (found ?? "value");

  const isRepeated = way === "value" && parameter.many && !isTicked(parameter) && parameter.type !== "key";
  const holdsOthers = isRepeated || (way === "value" && parameter.type === "record");
  const isHandedOn = (at: string[]) =>
    at.length > 0 || (isRepeated && slot.value !== undefined && !Array.isArray(slot.value));
  const own = slot.remarks.filter(({ at }) => !holdsOthers || !isHandedOn(at));
  const hint = hintOf(parameter.description);
  const usual = parameter.default ?? undefined;
  const props: ControlProps = {
    ...slot,
    value: way === found || way === "yaml" ? slot.value : undefined,
    label,
    description: hint && <Prose>{hint}</Prose>,
    error: way === (found ?? way) || way === "yaml" ? errorOf(own) : undefined,
    placeholder: usual === undefined || typeof usual === "object" ? undefined : placeholderOf(parameter, usual),
  };

  const to = (other: Way, label: string, icon: MenuItem["icon"]): MenuItem[] => {
    const onAction = () => ask({ way: other, value: slot.value });
    return other === way ? [] : [{ id: other, label, icon, onAction }];
  };
  const clear = () => (ask(undefined), slot.onChange(undefined));
  const isPlain = !parameter.many && !["record", "secret", "key", "field", "pattern"].includes(parameter.type ?? "");
  const items = [
    ...to("value", way === "yaml" ? "Use the form" : "Use a fixed value", Pencil),
    ...(parameter.unitOf && parameter.type !== "unit" && isPlain ? to("field", "Use another field", Columns3) : []),
    ...(isPlain ? to("fact", "Use a fact from the knowledge", Library) : []),
    ...to("yaml", "Write it as YAML", Braces),
    ...(actions ?? [
      { id: "clear", label: "Clear", icon: Eraser, isDisabled: slot.value === undefined, onAction: clear },
    ]),
  ];

  let control: ReactNode = <Control {...props} parameter={parameter} />;
  if (way === "yaml") control = <Yaml {...props} />;
  else if (way === "fact") control = <Fact {...props} />;
  else if (way === "field") {
    const picked = { ...inside(props, "field"), ...wordsOf(props), placeholder: "Choose a field…" };
    const empty = offered.fields ? "No field fits." : NO_INPUT;
    control = <PickOne {...picked} noun="field" empty={empty} candidates={candidatesOf(offered.fields)} />;
  } else if (isRepeated) control = <List {...props} parameter={parameter} />;
  else if (holdsOthers) control = <Record {...props} parameter={parameter} />;

  return (
    <div className={styles.setting} data-setting={slot.path.join(".")} data-way={way}>
      {control}
      <div className={styles.corner}>
        {own.some((remark) => remark.unfinished) && <span className={styles.needed}>needed</span>}
        <Menu size="small" label={`Options for ${label}`} items={items} />
      </div>
      {own
        .filter((remark) => remark.severity === "warning")
        .map((remark, index) => (
          <p key={index} className={styles.warning}>
            <Prose>{sentenceOf(remark)}</Prose>
          </p>
        ))}
    </div>
  );
}

function placeholderOf(parameter: Parameter, usual: string | number | boolean): string {
  if (typeof usual === "boolean") return usual ? "yes" : "no";
  return parameter.oneOf ? choiceLabel(usual, parameter.oneOf) : String(usual);
}

function Record({ parameter, ...props }: ControlProps & { parameter: Parameter }) {
  const onChange = (value: Value | undefined) =>
    props.onChange(isMapping(value) && entriesOf(value).length ? value : undefined);
  return (
    <Group {...wordsOf(props)}>
      <div className={styles.card}>
        <Settings {...props} onChange={onChange} parameters={parameter.members ?? []} />
      </div>
    </Group>
  );
}

function List({ parameter, ...props }: ControlProps & { parameter: Parameter }) {
  const items = itemsOf(props.value);
  const blank = parameter.type === "record" || parameter.type === "secret" ? {} : "";
  const remarks = Array.isArray(props.value)
    ? props.remarks
    : props.remarks.map((it) => ({ ...it, at: it.at[0] === "0" ? it.at : ["0", ...it.at] }));
  const list = { ...props, value: items, remarks };
  const item = { ...parameter, many: false, description: undefined, default: undefined };
  const actionsOf = (index: number): MenuItem[] => {
    const others = items.filter((_, at) => at !== index);
    const raised = [...others.slice(0, index - 1), ...items.slice(index, index + 1), ...others.slice(index - 1)];
    const remove = () => props.onChange(others.length ? others : undefined);
    return [
      { id: "up", label: "Move up", icon: ArrowUp, isDisabled: index === 0, onAction: () => props.onChange(raised) },
      { id: "remove", label: "Remove", icon: Trash2, danger: true, onAction: remove },
    ];
  };
  return (
    <Group {...wordsOf(props)}>
      {items.map((_, index) => (
        <Setting
          {...inside(list, index)}
          key={`${index} of ${items.length}`}
          parameter={item}
          label={`${props.label} ${index + 1}`}
          actions={actionsOf(index)}
          onChange={(value) => props.onChange(withValue(items, [index], value ?? blank))}
        />
      ))}
      <Button
        size="small"
        icon={Plus}
        className={styles.add}
        aria-label={`Add to ${props.label}`}
        onPress={() => props.onChange([...items, blank])}
      >
        Add
      </Button>
    </Group>
  );
}

/** The names that a rule asks for, given what is chosen beside them. */
function calledFor(rules: Rule[], { path, value }: Slot): string[] {
  const start = path.length ? `${referenceOf(path)}.` : "";
  const own = (reference: string) => (reference.startsWith(start) ? reference.slice(start.length) : "");
  const holds = ({ when = {}, ifGiven }: Rule) =>
    (ifGiven === undefined || getIn(value, [own(ifGiven)]) !== undefined) &&
    Object.entries(when).every(([reference, values]) => values.some((it) => equal(it, getIn(value, [own(reference)]))));
  return rules.filter(holds).flatMap((rule) => rule.atLeastOne?.map(own) ?? []);
}

/** The entries of a mapping: those that are described, and any others that it has. */
export function Settings({ parameters, ...slot }: Slot & { parameters: Parameter[] }) {
  const needed = calledFor(useOffers().element?.rules ?? [], slot);
  const given = isMapping(slot.value) ? entriesOf(slot.value).map(([name]) => name) : [];
  const described = parameters.filter((it) => !isFilledIn(it)).map(inForm);
  const unknown = given.filter((name) => described.every((it) => it.name !== name));
  const mayBeLeftOut = (it: Parameter) => (it.optional || it.default !== undefined) && !needed.includes(it.name);
  const rest = described.length > FEW ? described.filter(mayBeLeftOut) : [];
  const folded = rest.length > 1 && (rest.length < described.length || rest.length > FEW) ? rest : [];
  const setting = (it: Parameter) => <Setting {...inside(slot, it.name)} key={it.name} parameter={it} />;
  return (
    <>
      {described.filter((it) => !folded.includes(it)).map(setting)}
      {unknown.map((name) => setting({ name }))}
      {folded.length > 0 && (
        <Fold
          label="More settings"
          isNeeded={folded.some(({ name }) => given.includes(name) || slot.remarks.some(({ at }) => at[0] === name))}
        >
          {folded.map(setting)}
        </Fold>
      )}
    </>
  );
}

/** It opens by itself when it is needed, and closes only by hand. */
export function Fold({ label, isNeeded, children }: { label: string; isNeeded: boolean; children: ReactNode }) {
  const [{ isOpen, wasNeeded }, set] = useState({ isOpen: isNeeded, wasNeeded: isNeeded });
  if (isNeeded !== wasNeeded) set({ isOpen: isOpen || isNeeded, wasNeeded: isNeeded });
  return (
    <details className={styles.fold} open={isOpen} onToggle={(it) => set({ isOpen: it.currentTarget.open, wasNeeded })}>
      <summary>{label}</summary>
      {isOpen && <div className={styles.form}>{children}</div>}
    </details>
  );
}
