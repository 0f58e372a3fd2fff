import { Copy, Download } from "lucide-react";
import type { ReactNode } from "react";

import { useSession } from "../api";
import { Button, Diagnostics, Dialog, download, Note, ProblemNote, Stack, Tabs, toast } from "../ui";
import { CodeEditor } from "../ui/CodeEditor";
import { useSaving, type Saved, type Saving } from "./saving";

interface Props extends Saving {
  isOpen: boolean;
  onOpenChange: (isOpen: boolean) => void;
  onSaved?: (saved: Saved) => void;
  /** Shown at the top. */
  children?: ReactNode;
}

export const downloadManifest = (name: string, yaml: string) => download(`${name}.yaml`, yaml, "application/yaml");

/** Applies or downloads a manifest of any kind. For what Git manages it offers the patch instead. */
export function SaveDialog(props: Props) {
  return props.isOpen ? <OpenDialog {...props} /> : null;
}

function OpenDialog({ onOpenChange, onSaved, children, ...saving }: Props) {
  const { name, yaml, version } = saving;
  const { mode, place } = useSession();
  const verb = mode === "folder" ? "Save" : "Apply";
  const { text, others, trial, write, problem, patch, theirs } = useSaving(saving, (saved) => {
    toast(`${mode === "folder" ? "Saved" : "Applied"} ${name}.`);
    onOpenChange(false);
    onSaved?.(saved);
  });
  const missing = trial.data?.missing ?? [];
  const untouched = trial.isPending ? [] : others.filter((it) => !missing.some((one) => one.name === it.name));
  const names = (resources: { name: string }[]) => resources.map((it) => `\`${it.name}\``).join(", ");
  const code = (label: string, value: string, language: "yaml" | "text" = "yaml") => (
    <CodeEditor label={label} language={language} value={value} height="min(340px, 40vh)" />
  );

  const action = patch ? (
    <PatchButtons name={name} patch={patch} />
  ) : theirs ? (
    <Button variant="danger" isPending={write.isPending} onPress={() => write.mutate(theirs.version)}>
      Replace it with mine
    </Button>
  ) : (
    <Button
      variant="primary"
      isPending={trial.isPending || write.isPending}
      isDisabled={patch !== undefined || (trial.error?.isFinal && trial.error.body.conflict !== "changed")}
      onPress={() => write.mutate(problem?.body.conflict === "changed" ? undefined : version)}
    >
      {verb}
    </Button>
  );
  const footer = (
    <>
      <Button onPress={() => onOpenChange(false)}>Cancel</Button>
      <Button icon={Download} onPress={() => downloadManifest(name, yaml)}>
        Download
      </Button>
      {action}
    </>
  );

  return (
    <Dialog
      title={patch === undefined ? `${verb} ${name}` : `A patch for ${name}`}
      size="large"
      onClose={() => onOpenChange(false)}
      footer={footer}
    >
      <Stack gap={3}>
        {children}
        {theirs ? (
          <Note tone="warning" role="alert" title={problem?.message}>
            {version === undefined
              ? "Give yours another name, or replace it."
              : "Compare the two. To keep theirs, cancel, discard your changes and make them again."}
          </Note>
        ) : patch === undefined ? (
          <ProblemNote problem={problem} />
        ) : (
          <Note role="status" title={problem?.message}>
            {patch ? (problem?.help ?? "Hand this patch to those who keep the repository.") : "You changed nothing."}
          </Note>
        )}
        {!problem && (
          <p className="muted">
            This {version === undefined ? "creates" : "changes"} {name} in {place}.
          </p>
        )}
        {missing.length > 0 && <Note>{`The file also has ${names(missing)}, which will be created too.`}</Note>}
        {untouched.length > 0 && <Note>{`The file also has ${names(untouched)}, which will be left alone.`}</Note>}
        <Diagnostics diagnostics={trial.data?.warnings ?? []} />
        {patch ? (
          code("Patch", patch, "text")
        ) : theirs ? (
          <Tabs
            label="Versions"
            tabs={[
              { id: "theirs", label: "What is there now", content: code("The stored manifest", theirs.yaml) },
              { id: "mine", label: "Mine", content: code("Manifest", text) },
            ]}
          />
        ) : (
          saving.kind !== "ConfigMap" && code("Manifest", text)
        )}
      </Stack>
    </Dialog>
  );
}

function PatchButtons({ name, patch }: { name: string; patch: string }) {
  async function copy() {
    try {
      await navigator.clipboard.writeText(patch);
      toast("Copied the patch.");
    } catch {
      toast("The browser does not allow copying here. Download the patch instead.", "warning");
    }
  }
  return (
    <>
      <Button icon={Copy} onPress={() => void copy()}>
        Copy patch
      </Button>
      <Button variant="primary" icon={Download} onPress={() => download(`${name}.patch`, patch, "text/x-diff")}>
        Download patch
      </Button>
    </>
  );
}
