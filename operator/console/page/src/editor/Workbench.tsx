import { useEffect, useMemo, useRef, useState } from "react";
import { useNavigate } from "react-router";

import { usePath, useRefresh, useSession, type StoredResource } from "../api";
import { exportsOf } from "../graph/wiring";
import { Impact } from "../knowledge/Impact";
import { SaveDialog } from "../manifest/SaveDialog";
import { Button, counted, LeavingGuard, Note, Tabs, toast } from "../ui";
import { CodeEditor } from "../ui/CodeEditor";
import { Canvas } from "./Canvas";
import { Drawer, type DrawerTab } from "./Drawer";
import styles from "./Editor.module.css";
import type { Base, History } from "./history";
import { Palette } from "./Palette";
import { Details } from "./panels/Details";
import { PipelineName } from "./panels/PipelinePanel";
import type { Catalog } from "./planning";
import { Toolbar } from "./Toolbar";
import { useConnecting } from "./useConnecting";
import { useEditor } from "./useEditor";
import { useShortcuts } from "./useShortcuts";

interface Props {
  history: History;
  catalog: Catalog;
  stored?: StoredResource;
  /** What there is without the draft. */
  original: Base;
  mayWrite: boolean;
}

export function Workbench({ history, catalog, stored, original, mayWrite }: Props) {
  const editor = useEditor(history, catalog, stored?.name, mayWrite);
  const connecting = useConnecting(editor);
  const { text, flaw, view } = editor;
  const navigate = useNavigate();
  const path = usePath();
  const refresh = useRefresh();
  const { mode } = useSession();
  const search = useRef<HTMLInputElement>(null);
  const aside = useRef<HTMLElement>(null);
  const [side, setSide] = useState<"settings" | "yaml">("settings");
  const [drawer, setDrawer] = useState<DrawerTab | undefined>("preview");
  const [isSaving, setSaving] = useState(false);

  const commands = {
    save() {
      // A name that is being typed counts once its field is left.
      if (document.activeElement instanceof HTMLInputElement) document.activeElement.blur();
      const errors =
        view.isFetching || editor.settled !== text
          ? 0
          : editor.diagnostics.filter(({ severity }) => severity === "error").length;
      if (flaw) setSide("yaml");
      else if (errors > 0) setDrawer("problems");
      else return setSaving(mayWrite);
      toast(flaw ? `Mend line ${flaw.line} first.` : `First see to ${counted(errors, "problem")}.`, "warning");
    },
    search: () => search.current?.focus(),
    settings() {
      setSide("settings");
      requestAnimationFrame(() => {
        const field = aside.current?.querySelector("input");
        field?.focus();
        field?.select();
      });
    },
  };
  useShortcuts(editor, connecting, commands);
  useEffect(() => {
    const hear = ({ key }: StorageEvent) => history.hear(key);
    addEventListener("storage", hear);
    return () => removeEventListener("storage", hear);
  }, [history]);

  function saved({ name, yaml, version }: StoredResource) {
    const page = `pipelines/${encodeURIComponent(name)}`;
    if (name === stored?.name) history.saved({ yaml, version });
    else history.discard(original);
    if (mode === "cluster") void navigate(path(page));
    else if (name !== stored?.name) void navigate(path(`${page}/edit`), { replace: !stored });
  }

  const marks = useMemo(() => {
    const found = flaw ? [flaw] : (view.data?.diagnostics ?? []);
    return found.map((it) => ({ ...it, message: [it.message, "help" in it && it.help].filter(Boolean).join("; ") }));
  }, [flaw, view.data]);
  const yaml = (
    <CodeEditor
      label="YAML"
      language="yaml"
      className={styles.yaml}
      height="100%"
      value={text}
      onChange={mayWrite ? (typed) => history.set(typed, "yaml") : undefined}
      diagnostics={marks}
      reveal={side === "yaml" ? editor.lineOf(editor.step?.name) : undefined}
    />
  );
  const discard = () => history.discard(original);

  return (
    <>
      <Toolbar editor={editor} stored={stored} onSave={commands.save} onDiscard={discard} />
      {editor.isRestored && (
        <Note
          role="status"
          className={styles.restored}
          action={
            <Button size="small" onPress={discard}>
              Discard it
            </Button>
          }
        >
          {`This is the draft that you left here.${editor.base.version === original.version ? "" : " The pipeline has been changed since."}`}
        </Note>
      )}
      <div className={styles.workbench}>
        {mayWrite && <Palette editor={editor} connecting={connecting} searchRef={search} />}
        <Canvas editor={editor} connecting={connecting} onSearch={commands.search} />
        <section ref={aside} className={styles.side} data-side={side} aria-label="Details">
          <Tabs
            label="Details"
            className={styles.tabs}
            value={side}
            onChange={setSide}
            tabs={[
              { id: "settings", label: "Settings", content: <Details editor={editor} /> },
              { id: "yaml", label: "YAML", content: yaml },
            ]}
          />
        </section>
        <Drawer editor={editor} tab={drawer} onTab={setDrawer} onShowYaml={() => setSide("yaml")} />
      </div>
      <p className="visually-hidden" role="status">
        {editor.announcement}
      </p>
      <SaveDialog
        kind="Pipeline"
        name={editor.name}
        yaml={text}
        version={editor.name === stored?.name ? editor.base.version : undefined}
        isOpen={isSaving}
        onOpenChange={(isOpen) => {
          setSaving(isOpen);
          // After a conflict, discarding must lead to what is stored now.
          void refresh();
        }}
        onSaved={saved}
      >
        {!stored && <PipelineName editor={editor} isEager />}
        {editor.name === stored?.name && exportsOf(stored.manifest).length > 0 && <Impact yaml={text} />}
      </SaveDialog>
      <LeavingGuard isAtRisk={() => history.store.get().isAtRisk}>
        This browser has not kept your draft, so your changes would be lost.
      </LeavingGuard>
    </>
  );
}
