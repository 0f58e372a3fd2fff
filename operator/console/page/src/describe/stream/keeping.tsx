// In a folder, a sample can stay beside the manifests, where previews find it.

import { useState } from "react";

import { request, useApi, useGet, useRefresh, useSession } from "../../api";
import { Checkbox, toast } from "../../ui";
import { LARGEST_KEPT, type FolderSample } from "../api";
import { Hint } from "../form/layout";
import { endingToKeep, type Sampled } from "./sample";

export function useFolderSamples() {
  return useGet<FolderSample[]>("describe/samples", { enabled: useSession().mode === "folder" }).data ?? [];
}

export function useKeeping(stream: string, sample: Sampled | undefined) {
  const api = useApi();
  const refresh = useRefresh();
  const isFolder = useSession().mode === "folder";
  const former = useFolderSamples().find((it) => it.stream === stream)?.path;
  const [choice, setChoice] = useState<{ isWanted: boolean; former?: string }>();
  if (!isFolder || !sample?.file) return {};

  const { file } = sample;
  const ending = endingToKeep(sample);
  if (!ending || file.size > LARGEST_KEPT) {
    const why = ending ? "is larger than 32 MiB" : "cannot be read as it is";
    return { control: <Hint>{`The sample is not kept for previews, since it ${why}.`}</Hint> };
  }
  // Consent to replace one file is none to replace another.
  const isWanted = choice && choice.former === former ? choice.isWanted : !former;
  async function keep() {
    try {
      const url = api(`describe/samples/${encodeURIComponent(stream)}`, { ending, replace: Boolean(former) });
      await request(url, { method: "PUT", body: file });
      await refresh();
    } catch (error) {
      toast(`The sample was not kept: ${error instanceof Error ? error.message : String(error)}`, "bad");
    }
  }
  const control = (
    <Checkbox isSelected={isWanted} onChange={(isWanted) => setChoice({ isWanted, former })}>
      {former ? `Replace ${former} with this sample` : `Keep the sample for previews, as ${stream}.${ending}`}
    </Checkbox>
  );
  return { control, keep: isWanted ? keep : undefined };
}
