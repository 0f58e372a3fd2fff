import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { yaml } from "@codemirror/lang-yaml";
import { bracketMatching, HighlightStyle, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { sparql } from "@codemirror/legacy-modes/mode/sparql";
import { standardSQL } from "@codemirror/legacy-modes/mode/sql";
import { turtle } from "@codemirror/legacy-modes/mode/turtle";
import { setDiagnostics } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { Annotation, EditorState, Transaction, type Extension, type Text } from "@codemirror/state";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import clsx from "clsx";
import { useEffect, useEffectEvent, useRef, useState } from "react";
import styles from "./CodeEditor.module.css";

interface Mark {
  message: string;
  severity?: string;
  /** From 1, as is the column. */
  line?: number | null;
  column?: number | null;
}

interface Props {
  label: string;
  language: keyof typeof LANGUAGES;
  value: string;
  /** Without it, the text can only be read. */
  onChange?: (text: string) => void;
  /** On Ctrl+Enter. */
  onSubmit?: () => void;
  diagnostics?: readonly Mark[];
  /** A line to scroll to, unless the user is typing. */
  reveal?: number;
  height?: number | string;
  className?: string;
}

const LANGUAGES = {
  yaml: yaml(),
  turtle: StreamLanguage.define(turtle),
  sparql: StreamLanguage.define(sparql),
  sql: StreamLanguage.define(standardSQL),
  text: [],
} satisfies Record<string, Extension>;

const colours = HighlightStyle.define([
  { tag: [tags.propertyName, tags.atom], color: "var(--stream)" },
  { tag: [tags.keyword, tags.standard(tags.variableName)], color: "var(--processor)" },
  { tag: [tags.string, tags.number, tags.bool], color: "var(--sink)" },
  { tag: [tags.comment, tags.meta, tags.punctuation], color: "var(--text-muted)" },
]);

const fromOutside = Annotation.define<true>();

/** The least that has to be replaced, so that the cursor and the scrolling stay where they are. */
function difference(old: string, next: string) {
  const most = Math.min(old.length, next.length);
  let [head, tail] = [0, 0];
  while (head < most && old[head] === next[head]) head++;
  while (head + tail < most && old.at(-1 - tail) === next.at(-1 - tail)) tail++;
  return { from: head, to: old.length - tail, insert: next.slice(head, next.length - tail) };
}

function place(doc: Text, { line, column, message, severity }: Mark) {
  if (!line || line > doc.lines) return [];
  const { from, to } = doc.line(line);
  const start = Math.min(from + (column || 1) - 1, to);
  return [{ from: start, to, message, severity: severity === "warning" ? ("warning" as const) : ("error" as const) }];
}

/** Tab leaves the editor and does not indent, so the keyboard is never trapped. */
export function CodeEditor({
  label,
  language,
  value,
  onChange,
  onSubmit,
  diagnostics,
  reveal,
  height,
  className,
}: Props) {
  const parent = useRef<HTMLDivElement>(null);
  const [view, setView] = useState<EditorView>();
  const changed = useEffectEvent((text: string) => onChange?.(text));
  const submitted = useEffectEvent(() => (onSubmit?.(), Boolean(onSubmit)));
  const firstText = useEffectEvent(() => value);
  const readOnly = !onChange;

  useEffect(() => {
    const editor = new EditorView({
      parent: parent.current ?? undefined,
      doc: firstText(),
      extensions: [
        LANGUAGES[language],
        syntaxHighlighting(colours),
        lineNumbers(),
        history(),
        bracketMatching(),
        keymap.of([{ key: "Mod-Enter", run: () => submitted() }, ...defaultKeymap, ...historyKeymap, ...searchKeymap]),
        EditorState.readOnly.of(readOnly),
        EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
        EditorView.updateListener.of(({ docChanged, transactions, state }) => {
          if (docChanged && !transactions.some((it) => it.annotation(fromOutside))) changed(state.doc.toString());
        }),
      ],
    });
    setView(editor);
    return () => editor.destroy();
  }, [label, language, readOnly]);

  useEffect(() => {
    if (!view) return;
    const [old, next] = [view.state.doc.toString(), view.state.toText(value).toString()];
    const annotations = [fromOutside.of(true), Transaction.addToHistory.of(false)];
    if (old !== next) view.dispatch({ changes: difference(old, next), annotations });
  }, [view, value]);

  useEffect(() => {
    if (!view) return;
    const marks = (diagnostics ?? []).flatMap((mark) => place(view.state.doc, mark));
    view.dispatch(setDiagnostics(view.state, marks));
  }, [view, diagnostics]);

  useEffect(() => {
    if (!view || view.hasFocus || !reveal || reveal > view.state.doc.lines) return;
    view.dispatch({ effects: EditorView.scrollIntoView(view.state.doc.line(reveal).from, { y: "center" }) });
  }, [view, reveal]);

  return <div ref={parent} className={clsx(styles.editor, className)} style={{ height }} />;
}
