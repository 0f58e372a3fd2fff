// A manifest under edit. It is its text, so whatever the forms do not show stays as it was written.

import { createContext, use, useMemo, useState } from "react";

import type { Diagnostic, Kind } from "../../api";
import { entriesOf, getIn, isMapping, listOf, read, setIn, textOf, type Path, type Value } from "../../manifest";
import { toast } from "../../ui";
import { useDebounced } from "../../ui/useDebounced";
import { useCheck } from "../api";

/** These say nothing once they are empty. */
const OPTIONAL_PARTS = new Set<unknown>(["range", "quality", "time", "with", "accuracy", "frequency", "latency"]);

export type Edit = readonly [Path, Value | undefined];

export function edited(text: string, [path, value]: Edit): string {
  const after = setIn(text, path, value);
  const above = path.slice(0, -1);
  const rest = value === undefined && OPTIONAL_PARTS.has(above.at(-1)) && getIn(read(after), above);
  return isMapping(rest) && entriesOf(rest).length === 0 ? edited(after, [above, undefined]) : after;
}

/** As the planner writes it. */
const written = (path: Path) =>
  path.map((key, at) => (typeof key === "number" ? `[${key}]` : at === 0 ? key : `.${key}`)).join("");

export function useDraftOf(kind: Kind, initial: string) {
  const [first] = useState(initial);
  const [text, setText] = useState(first);
  const settled = useDebounced(text, 300);
  const check = useCheck(settled);
  const value = useMemo(() => read(text), [text]);
  const name = textOf(getIn(value, ["metadata", "name"])) ?? "";
  const diagnostics = (check.data?.diagnostics ?? [])
    .filter(({ resource }) => !resource || resource.kind === kind)
    .map((it): Diagnostic => ({ ...it, message: it.message.replace(new RegExp(`^${kind}( \`[^\`]*\`)?: `), "") }));
  const errors = diagnostics.filter(({ severity }) => severity === "error");
  const edit = (...edits: Edit[]) => {
    try {
      setText(edits.reduce(edited, text));
    } catch (error) {
      toast(error instanceof Error ? error.message : String(error), "bad");
    }
  };
  return {
    kind,
    name,
    text,
    setText,
    check,
    diagnostics,
    /** The text that the planner checked last, if it has no error. */
    sound: errors.length === 0 ? check.data?.about : undefined,
    isReadable: isMapping(value),
    isEdited: text !== first,
    at: (path: Path) => getIn(value, path),
    textAt: (path: Path) => textOf(getIn(value, path)) ?? "",
    listAt: (path: Path) => listOf(getIn(value, path)),
    edit,
    set: (path: Path, to: Value | undefined) => edit([path, to]),
    /** The first error at this place or inside it. */
    errorAt(path: Path) {
      const place = written(path);
      const found = errors.find((it) => it.path?.startsWith(place) && /^($|[.[])/.test(it.path.slice(place.length)));
      return found && [found.message, found.help].filter(Boolean).join("; ").replaceAll("`", "");
    },
  };
}

export type Draft = ReturnType<typeof useDraftOf>;

export const DraftContext = createContext<Draft | undefined>(undefined);

export function useForm(): Draft {
  const draft = use(DraftContext);
  if (!draft) throw new Error("This control belongs inside a description's form.");
  return draft;
}

/** `stem`, or else `stem2` and so on, whichever none of these has as its name. */
export function freeName(stem: string, taken: Value[]): string {
  const names = new Set(taken.map((item) => getIn(item, ["name"])));
  let name = stem;
  for (let number = 2; names.has(name); number++) name = `${stem}${number}`;
  return name;
}
