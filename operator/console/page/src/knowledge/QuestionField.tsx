import { Lock, Plus, X } from "lucide-react";
import { useEffect, useRef } from "react";
import { flushSync } from "react-dom";
import { IconButton } from "../ui";
import type { Fact, Value } from "./api";
import styles from "./Knowledge.module.css";
import { COMMENT, LABEL, RANGE, UNIT, type Question, type Slot } from "./slots";
import { ValueField } from "./ValueField";
import { sourceWords } from "./words";

interface Props {
  question: Question;
  /** Of all questions. */
  slots: Slot[];
  facts: Fact[];
  autoFocus?: boolean;
  onChange: (slots: Slot[]) => void;
}

/** The values of one property: those that can be changed, and those that a vocabulary states. */
export function QuestionField({ question, slots, facts, autoFocus, onChange }: Props) {
  const { property, label, shape } = question;
  const own = slots.filter((slot) => slot.property === property);
  const fixed = facts.filter((fact) => fact.property.id === property && fact.source.origin !== "own");
  const blank: Slot = { key: `${property} ${own.length}`, property, value: { form: shape.form, text: "" } };
  const set = (slot: Slot, value: Value) =>
    onChange(
      own.includes(slot) ? slots.map((it) => (it === slot ? { ...it, value } : it)) : [...slots, { ...slot, value }],
    );
  const isTyped = property === LABEL || property === COMMENT;
  const isSingle = isTyped || property === RANGE || property === UNIT;
  const shown = own.length ? own : [blank];

  const root = useRef<HTMLDivElement>(null);
  const focus = (place: number) =>
    root.current?.children[place]?.querySelector<HTMLElement>("input, textarea, button")?.focus();
  useEffect(() => void (autoFocus && focus(0)), [autoFocus]);

  return (
    <div ref={root} className={styles.question}>
      {shown.map((slot, place) => (
        <div key={slot.key} className={styles.slot} data-labelled={place === 0 || slot.value.language ? "" : undefined}>
          <ValueField question={question} slot={slot} isFirst={place === 0} onChange={(value) => set(slot, value)} />
          <div className={styles.buttons}>
            {slot.value.text && !isTyped && (
              <IconButton
                icon={X}
                label={`Clear ${label}`}
                onPress={() => {
                  set(slot, { ...slot.value, text: "" });
                  focus(place);
                }}
              />
            )}
            {slot.value.text && !isSingle && place === shown.length - 1 && (
              <IconButton
                icon={Plus}
                label={`Another value for ${label}`}
                onPress={() => {
                  flushSync(() => set(blank, blank.value));
                  focus(place + 1);
                }}
              />
            )}
          </div>
        </div>
      ))}
      {fixed.slice(0, 3).map((fact, place) => (
        <p key={place} className={styles.fixed}>
          <Lock size={12} aria-label="Read only" /> {fact.shown} ({sourceWords(fact.source)})
        </p>
      ))}
    </div>
  );
}
