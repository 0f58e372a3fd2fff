import { Pencil, Play, Square, Trash2 } from "lucide-react";
import { useState } from "react";

import { del, get, put, useApi, usePath, useRefresh, useResource, type Resource, type StoredResource } from "../api";
import { setIn } from "../manifest";
import { SaveDialog } from "../manifest/SaveDialog";
import { Button, Confirm, Dialog, Loaded, Prose, Stack, toast, type MenuItem } from "../ui";
import { useIsFolder, useKnownRights, type Running } from "./api";
import { Dependents } from "./Dependents";
import { pageOf } from "./links";
import { MissingRole } from "./notes";
import { exportsOf, isSuspended, textIn } from "./spec";

interface Props {
  kind: Running["kind"];
  resource: Resource;
  onClose: () => void;
}

/** What can be done to the resources of a kind, and the dialog of what is being done. */
export function useActions(kind: Running["kind"], onDeleted?: () => void) {
  const [path, isFolder, mayWrite] = [usePath(), useIsFolder(), useKnownRights()?.write[kind]];
  const [begun, begin] = useState<{ verb: "switch" | "delete"; resource: Resource }>();
  const isPipeline = kind === "Pipeline";

  function of(resource: Resource): MenuItem[] {
    const { name, manifest, managedBy } = resource;
    // An export comes and goes with its pipeline.
    if (textIn(manifest, "spec", "export", "pipeline")) return [];
    // Anybody may ask for a patch.
    const isDisabled = !mayWrite && !managedBy;
    const editor = isPipeline ? `${pageOf("pipelines", name)}/edit` : `describe/stream/${encodeURIComponent(name)}`;
    const toggle = isSuspended(manifest) ? { label: "Start", icon: Play } : { label: "Stop", icon: Square };
    const item = (verb: "switch" | "delete") => ({ id: verb, isDisabled, onAction: () => begin({ verb, resource }) });
    return [
      ...(isPipeline && !isFolder ? [{ ...item("switch"), ...toggle }] : []),
      { id: "edit", label: "Edit", icon: Pencil, href: path(editor) },
      { ...item("delete"), label: "Delete", icon: Trash2, danger: true },
    ];
  }

  const props = begun && { kind, resource: begun.resource, onClose: () => begin(undefined) };
  const Switching = begun?.resource.managedBy ? SwitchInGit : Switch;
  const to = isPipeline ? "start, stop, change or delete a pipeline" : "change or delete a stream";
  return {
    of,
    dialog: props && (begun.verb === "switch" ? <Switching {...props} /> : <Delete {...props} onDeleted={onDeleted} />),
    missingRole: mayWrite === false && <MissingRole to={to} roles={["author"]} />,
  };
}

const withSuspend = (yaml: string, suspend: boolean) => setIn(yaml, ["spec", "suspend"], suspend || undefined);

function Switch({ kind, resource: { name, manifest }, onClose }: Props) {
  const [api, refresh, suspend] = [useApi(), useRefresh(), !isSuspended(manifest)];
  const verb = suspend ? "Stop" : "Start";
  async function change() {
    const url = api(`resources/${kind}/${encodeURIComponent(name)}`);
    const { yaml, version } = await get<StoredResource>(url);
    await put(url, { yaml: withSuspend(yaml, suspend), version });
    toast(`${suspend ? "Stopping" : "Starting"} ${name}.`);
    void refresh();
  }
  return (
    <Confirm title={`${verb} ${name}?`} action={verb} variant="primary" onClose={onClose} onConfirm={change}>
      {suspend
        ? "It gives no results and no alerts until it is started again. It keeps its place and what it has counted, " +
          "and events wait for it for as long as their streams keep them."
        : "It goes on where it stopped, and first works through the events that have waited for it."}
    </Confirm>
  );
}

function SwitchInGit({ kind, resource: { name, manifest }, onClose }: Props) {
  const stored = useResource(kind, name, { refetchOnWindowFocus: false });
  if (!stored.data) {
    return (
      <Dialog title={name} size="small" onClose={onClose}>
        <Loaded query={stored}>{() => null}</Loaded>
      </Dialog>
    );
  }
  const yaml = withSuspend(stored.data.yaml, !isSuspended(manifest));
  return <SaveDialog kind={kind} name={name} yaml={yaml} version={stored.data.version} isOpen onOpenChange={onClose} />;
}

function Delete({ kind, resource, onClose, onDeleted }: Props & { onDeleted?: () => void }) {
  const { name, manifest, managedBy, file } = resource;
  const [api, refresh] = [useApi(), useRefresh()];
  if (managedBy) {
    const tool = managedBy.source ? `${managedBy.tool} (${managedBy.source})` : managedBy.tool;
    return (
      <Dialog
        title={`Delete ${name} in Git`}
        size="small"
        onClose={onClose}
        footer={<Button onPress={onClose}>OK</Button>}
      >
        <p>{tool} manages it, and would bring it back. Remove its manifest from the repository.</p>
      </Dialog>
    );
  }
  async function remove() {
    await del(api(`resources/${kind}/${encodeURIComponent(name)}`));
    toast(`Deleted ${name}.`);
    onDeleted?.();
    void refresh();
  }
  const loss =
    kind === "Pipeline"
      ? "All that it has counted goes with it, and so do its dead letters. To keep those, stop it instead."
      : "The events that Penstock has collected for it go with it. A topic of your own is left alone.";
  return (
    <Confirm title={`Delete ${name}?`} action="Delete" onClose={onClose} onConfirm={remove}>
      <Stack gap={3}>
        <p>
          <Prose>{`${file ? `Its manifest is removed from \`${file}\`.` : loss} This cannot be undone.`}</Prose>
        </p>
        {(kind === "Pipeline" ? [...(resource.queried?.exported ?? []), ...exportsOf(manifest)] : [name]).map(
          (stream) => (
            <Stack key={stream} gap={2}>
              <h3>Pipelines that need the stream {stream}</h3>
              <Dependents stream={stream} />
            </Stack>
          ),
        )}
      </Stack>
    </Confirm>
  );
}
