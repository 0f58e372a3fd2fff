import { Activity, Download, FolderOpen, Keyboard, Redo2, RotateCcw, Undo2 } from "lucide-react";
import { useRef, useState } from "react";

import { usePath, useSession, type StoredResource } from "../api";
import { MAX_LENGTH, parse } from "../manifest";
import { downloadManifest } from "../manifest/SaveDialog";
import { Badge, Button, Dialog, IconButton, Menu, PageHeader, Table, toast } from "../ui";
import { isSound } from "./history";
import type { Editor } from "./useEditor";

interface Props {
  editor: Editor;
  stored?: StoredResource;
  onSave: () => void;
  onDiscard: () => void;
}

const KEYS = [
  ["/", "Find a stream or step; Enter adds it after the selected step"],
  ["Arrow keys", "Move between steps and links"],
  ["Enter", "Select a step or link"],
  ["Tab, then Enter", "Begin a connection at a step's output (Shift+Tab: input); Enter on another step ends it"],
  ["F2", "Go to the step's name and settings"],
  ["Escape", "Cancel a connection, go back to the drawing, or select nothing"],
  ["Delete", "Delete a step or link"],
  ["Ctrl+Z, Ctrl+Shift+Z", "Undo, redo"],
  ["Ctrl+S", "Apply or save"],
] as const;

export function Toolbar({ editor, stored, onSave, onDiscard }: Props) {
  const { history, text, name, mayWrite } = editor;
  const path = usePath();
  const isFolder = useSession().mode === "folder";
  const picker = useRef<HTMLInputElement>(null);
  const [showsKeys, setShowsKeys] = useState(false);
  const isDirty = text !== editor.base.yaml;

  async function open(file: File) {
    if (file.size > MAX_LENGTH) return toast(`${file.name} is too large: a manifest may have 2 MB at most.`, "bad");
    const text = await file.text();
    const { flaw } = parse(text);
    if (flaw) return toast(`${file.name} is not valid YAML. Line ${flaw.line}: ${flaw.message}.`, "bad");
    if (!isSound(text)) return toast(`There is no pipeline in ${file.name}.`, "bad");
    history.set(text);
    editor.select(undefined);
    editor.announce(`Opened ${file.name}.`);
  }

  const live = stored && !isFolder && path(`pipelines/${encodeURIComponent(stored.name)}`);
  const items = [
    {
      id: "open",
      label: "Open a file…",
      icon: FolderOpen,
      isDisabled: !mayWrite,
      onAction: () => picker.current?.click(),
    },
    { id: "download", label: "Download", icon: Download, onAction: () => downloadManifest(name, text) },
    ...(live ? [{ id: "live", label: "Watch it live", icon: Activity, href: live }] : []),
    { id: "keys", label: "Keyboard", icon: Keyboard, onAction: () => setShowsKeys(true) },
    { id: "discard", label: "Discard changes", icon: RotateCcw, isDisabled: !isDirty, onAction: onDiscard },
  ];
  const badges = (
    <>
      {!mayWrite && <Badge>Read only</Badge>}
      {stored?.managedBy && <Badge tone="info">Managed by {stored.managedBy.tool}</Badge>}
      {isDirty && <Badge tone="warning">{isFolder ? "Not saved" : "Not applied"}</Badge>}
    </>
  );
  const actions = (
    <>
      {mayWrite && (
        <>
          <IconButton icon={Undo2} label="Undo" isDisabled={editor.past.length === 0} onPress={editor.undo} />
          <IconButton icon={Redo2} label="Redo" isDisabled={editor.future.length === 0} onPress={editor.redo} />
        </>
      )}
      <Menu label="More" items={items} />
      {mayWrite && (
        <Button variant="primary" onPress={onSave}>
          {stored?.managedBy ? "Make a patch" : isFolder ? "Save" : "Apply"}…
        </Button>
      )}
    </>
  );

  return (
    <>
      <PageHeader
        title={name || "Pipeline"}
        back={{ href: path("pipelines"), label: "Pipelines" }}
        badge={badges}
        actions={actions}
      />
      <input
        ref={picker}
        type="file"
        accept=".yaml,.yml,.json"
        hidden
        onChange={({ target }) => {
          if (target.files?.[0]) void open(target.files[0]);
          target.value = "";
        }}
      />
      <Dialog title="Keyboard" isOpen={showsKeys} onClose={() => setShowsKeys(false)}>
        <Table
          label="Keys"
          rows={[...KEYS]}
          rowKey={([keys]) => keys}
          columns={[
            { id: "keys", header: "Keys", cell: ([keys]) => <kbd>{keys}</kbd> },
            { id: "effect", header: "Effect", cell: ([, effect]) => effect },
          ]}
        />
      </Dialog>
    </>
  );
}
