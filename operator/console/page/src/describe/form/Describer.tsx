// The frame around the forms of a description: the planner's verdict, the YAML, and saving.

import { useRef, useState, type ReactNode } from "react";
import { useNavigate } from "react-router";

import { useRights, useSession, type StoredResource } from "../../api";
import { Impact } from "../../knowledge/Impact";
import { SaveDialog } from "../../manifest/SaveDialog";
import {
  Button,
  Card,
  Diagnostics,
  LeavingGuard,
  Loading,
  Note,
  PageHeader,
  ProblemNote,
  Segmented,
  Stack,
} from "../../ui";
import { CodeEditor } from "../../ui/CodeEditor";
import { optionsOf } from "./controls";
import { useForm } from "./draft";
import styles from "./form.module.css";

const VIEWS = optionsOf({ form: "Form", yaml: "YAML" });

interface Props {
  title: string;
  back: { href: string; label: string };
  stored?: StoredResource;
  /** Where to go once it is saved. */
  next: string;
  actions?: ReactNode;
  /** Below the planner's verdict. */
  aside?: ReactNode;
  /** In the dialog that saves it. */
  saving?: ReactNode;
  onSaved?: () => Promise<void>;
  children: ReactNode;
}

export function Describer({ title, back, stored, next, actions, aside, saving, onSaved, children }: Props) {
  const form = useForm();
  const navigate = useNavigate();
  const mayWrite = useRights().write[form.kind];
  const verb = useSession().mode === "folder" ? "Save" : "Apply";
  const [view, setView] = useState("form");
  const [isSaving, setSaving] = useState(false);
  const isSaved = useRef(false);
  const saved = async () => {
    isSaved.current = true;
    await onSaved?.();
    await navigate(next);
  };
  const isSame = form.name === stored?.name;
  const impact = stored && form.sound && form.sound !== stored.yaml && <Impact yaml={form.sound} />;
  const buttons = (
    <>
      <Segmented label="View" options={VIEWS} value={view} onChange={setView} />
      {actions}
    </>
  );
  return (
    <>
      <PageHeader title={title} back={back} actions={buttons} />
      <div className={styles.columns}>
        {view === "yaml" || !form.isReadable ? (
          <CodeEditor
            label="Manifest"
            language="yaml"
            value={form.text}
            onChange={(text) => {
              setView("yaml");
              form.setText(text);
            }}
            diagnostics={form.diagnostics}
            height="75vh"
          />
        ) : (
          <Stack>{children}</Stack>
        )}
        <Stack className={styles.aside}>
          <Card title="Check">
            <div role="status">
              <Stack gap={3}>
                <ProblemNote problem={form.check.error} onRetry={form.check.refetch} />
                {form.check.isPending && <Loading />}
                {form.sound && <Note tone="good" title="The description is valid." />}
                <Diagnostics diagnostics={form.diagnostics} />
                {aside}
              </Stack>
            </div>
          </Card>
          <Button variant="primary" isDisabled={!form.name} onPress={() => setSaving(true)}>
            {mayWrite ? verb : "Download"}…
          </Button>
          {impact && <Card title="Pipelines that use it">{impact}</Card>}
        </Stack>
      </div>
      <SaveDialog
        kind={form.kind}
        name={form.name}
        yaml={form.text}
        version={isSame ? stored.version : undefined}
        isOpen={isSaving}
        onOpenChange={setSaving}
        onSaved={() => void saved()}
      >
        {impact}
        {saving}
      </SaveDialog>
      <LeavingGuard isAtRisk={() => form.isEdited && !isSaved.current}>
        What you have entered here will be lost.
      </LeavingGuard>
    </>
  );
}
