import { useRef, useState, type ReactNode } from "react";
import { SaveDialog } from "../manifest/SaveDialog";
import { Note } from "../ui";
import type { Draft } from "./drafts";
import { Impact } from "./Impact";

interface Props {
  drafts: Draft[];
  onCancel: () => void;
  onSaved: () => void;
  children?: ReactNode;
}

/** Saves graphs one after the other, and says first what that does to pipelines. */
export function SaveDrafts({ drafts, onCancel, onSaved, children }: Props) {
  const [done, setDone] = useState(0);
  // The dialog closes itself just before it says that it has saved.
  const saved = useRef<Draft>(null);
  const draft = drafts[done];
  if (!draft) return null;
  const later = drafts.slice(done + 1);
  return (
    <SaveDialog
      key={draft.name}
      kind="KnowledgeGraph"
      {...draft}
      isOpen
      onOpenChange={() => queueMicrotask(() => saved.current === draft || onCancel())}
      onSaved={() => {
        saved.current = draft;
        if (later.length) setDone(done + 1);
        else onSaved();
      }}
    >
      {children}
      {later.length > 0 && <Note>{`The change goes on in ${later.map((it) => `\`${it.name}\``).join(", ")}.`}</Note>}
      <Impact yaml={[draft, ...later].map((it) => it.yaml).join("\n---\n")} />
    </SaveDialog>
  );
}
