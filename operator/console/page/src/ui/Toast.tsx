import { X } from "lucide-react";
import type { Tone } from "../api";
import { createStore, useStore } from "../store";
import { Button } from "./Button";
import { Note } from "./notes";
import styles from "./Toast.module.css";

interface Toast {
  id: number;
  text: string;
  tone: Tone;
}

const toasts = createStore<Toast[]>([]);
let lastId = 0;

const dismiss = (id: number) => toasts.set(toasts.get().filter((it) => it.id !== id));

/** Bad news stays until it is dismissed. */
export function toast(text: string, tone: Tone = "good") {
  const id = ++lastId;
  toasts.set([...toasts.get().filter((it) => it.text !== text), { id, text, tone }].slice(-3));
  if (tone !== "bad") setTimeout(() => dismiss(id), 5000);
}

export function Toasts() {
  return (
    // An open dialog hides all else from screen readers, but for what is marked as the top layer.
    <section className={styles.toasts} aria-label="Messages" aria-live="polite" data-react-aria-top-layer>
      {useStore(toasts).map(({ id, text, tone }) => (
        <Note
          key={id}
          tone={tone}
          className={styles.toast}
          action={<Button variant="quiet" size="small" icon={X} aria-label="Dismiss" onPress={() => dismiss(id)} />}
        >
          {text}
        </Note>
      ))}
    </section>
  );
}
