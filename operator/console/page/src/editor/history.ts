// The text that is being edited, with its undo history. An unsaved text is kept in the browser.

import { resourcesIn } from "../manifest";
import { createStore } from "../store";

const UNDO_LIMIT = 200;
/** Changes of one kind that follow each other this closely are undone together. */
const PAUSE_MS = 1000;
/** How long typing rests before the planner is asked, and before the drawing follows the YAML. */
const SETTLE_MS = 250;

/** What is stored, from which the draft set out. */
export interface Base {
  yaml: string;
  version?: string;
}

/** A text goes with its base, or undoing would put it over changes that it has never seen. */
interface Edition {
  text: string;
  base: Base;
}

export interface Revision extends Edition {
  /** The latest text that holds a readable pipeline. The drawing shows this one. */
  sound: string;
  /** The same, but it waits while a field is typed in. The planner is asked about this one. */
  settled: string;
  past: Edition[];
  future: Edition[];
  /** The text was found in the browser, from an earlier visit. */
  isRestored: boolean;
  /** The browser refused to keep the text, or another tab has put its own there. */
  isAtRisk: boolean;
}

type Shelf = Pick<Storage, "getItem" | "setItem" | "removeItem">;

export const isSound = (text: string) => resourcesIn(text).some(({ kind }) => kind === "Pipeline");

function restore(shelf: () => Shelf, key: string): (Base & { text: string }) | undefined {
  try {
    const { text, yaml, version } = JSON.parse(shelf().getItem(key) ?? "{}") as Record<string, unknown>;
    if (typeof text !== "string" || typeof yaml !== "string") return undefined;
    return { text, yaml, version: typeof version === "string" ? version : undefined };
  } catch {
    return undefined;
  }
}

export function createHistory(id: string, stored: Base, shelf: () => Shelf = () => localStorage) {
  const key = `penstock.v1.draft.${id}`;
  const found = restore(shelf, key);
  const kept = found?.text === stored.yaml ? undefined : found;
  const text = kept?.text ?? stored.yaml;
  const sound = isSound(text) ? text : stored.yaml;
  // With the version from which it set out, a draft cannot overwrite what others have saved since.
  const base = kept && kept.yaml !== stored.yaml ? { yaml: kept.yaml, version: kept.version } : stored;
  const store = createStore<Revision>({
    text,
    sound,
    settled: sound,
    base,
    past: kept ? [{ text: kept.yaml, base }] : [],
    future: [],
    isRestored: !!kept,
    isAtRisk: false,
  });
  let last: { kind?: string; time: number } = { time: 0 };
  let settling: ReturnType<typeof setTimeout> | undefined;

  const edition = ({ text, base }: Edition) => ({ text, base });
  const drawn = (it: Revision) => (isSound(it.text) ? { ...it, sound: it.text } : it);
  const settled = (it: Revision) => ({ ...it, settled: it.sound });

  function show(change: Partial<Revision>, kind?: string) {
    const next = { ...store.get(), isRestored: false, isAtRisk: false, ...change };
    try {
      if (next.text === next.base.yaml) shelf().removeItem(key);
      else shelf().setItem(key, JSON.stringify({ ...next.base, text: next.text }));
    } catch {
      next.isAtRisk = next.text !== next.base.yaml;
    }
    last = { time: 0 };
    store.set(kind === "yaml" ? next : kind ? drawn(next) : settled(drawn(next)));
    clearTimeout(settling);
    if (kind) settling = setTimeout(() => store.set(settled(drawn(store.get()))), SETTLE_MS);
  }

  function set(text: string, kind?: string) {
    const now = store.get();
    if (text === now.text) return;
    const continues = kind !== undefined && kind === last.kind && Date.now() - last.time < PAUSE_MS;
    show({ text, past: continues ? now.past : [...now.past, edition(now)].slice(-UNDO_LIMIT), future: [] }, kind);
    last = { kind, time: Date.now() };
  }

  return {
    store,
    set,
    undo() {
      const { past, future, ...now } = store.get();
      if (past.length > 0) show({ ...past.at(-1), past: past.slice(0, -1), future: [edition(now), ...future] });
    },
    redo() {
      const { past, future, ...now } = store.get();
      if (future.length > 0) show({ ...future[0], past: [...past, edition(now)], future: future.slice(1) });
    },
    /** Starts again from what is stored. This too can be undone. */
    discard(base: Base) {
      set(base.yaml);
      show({ base });
    },
    /** The text is stored now, so the edits that led to it go on from there. */
    saved(base: Base) {
      set(base.yaml);
      const now = store.get();
      const moved = (it: Edition) => (it.base.version === now.base.version ? { ...it, base } : it);
      show({ base, past: now.past.map(moved), future: now.future.map(moved) });
    },
    /** Another tab has changed what the browser keeps under this key, or under all. */
    hear(changed: string | null) {
      const now = store.get();
      if ((changed ?? key) === key) store.set({ ...now, isAtRisk: now.text !== now.base.yaml });
    },
  };
}

export type History = ReturnType<typeof createHistory>;
