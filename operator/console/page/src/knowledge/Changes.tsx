import { Note } from "../ui";
import { useKnown, type Value } from "./api";
import styles from "./Knowledge.module.css";
import { isChanged, type Question, type Slot } from "./slots";

/** What a form changes, in the form's words. */
export function Changes({ title, slots, questions }: { title: string; slots: Slot[]; questions: Question[] }) {
  return (
    <Note tone="neutral" title={title}>
      <ul className={styles.plain}>
        {slots.filter(isChanged).map(({ key, property, fact, value }) => (
          <li key={key}>
            {questions.find((it) => it.property === property)?.label ?? property}:{" "}
            {value.text.trim() ? <Shown value={value} /> : "removed"}
            {fact && <span className="muted"> (was {fact.shown})</span>}
          </li>
        ))}
      </ul>
    </Note>
  );
}

function Shown({ value: { form, text } }: { value: Value }) {
  return <strong>{useKnown(form === "link" ? text : "")?.label ?? text}</strong>;
}
