// The places that a sample can come from.

import { useMutation } from "@tanstack/react-query";
import { FileUp, Radio } from "lucide-react";
import { useState, type ReactNode } from "react";
import { DropZone, isFileDropItem } from "react-aria-components";

import { post, request, useApi, useGet, useSession } from "../../api";
import type { Sample } from "../../editor/planning";
import { Button, FileButton, Loaded, Select, Tabs, TextField } from "../../ui";
import type { FolderSample } from "../api";
import { Hint } from "../form/layout";
import { pasted, sampled, uploadOf, type Sampled } from "./sample";
import styles from "./stream.module.css";

export function useSampler(onSample: (sample: Sampled) => void) {
  const api = useApi();
  const taking = useMutation({ mutationFn: (take: () => Promise<Sampled>) => take(), onSuccess: onSample });
  return {
    isPending: taking.isPending,
    problem: taking.error,
    ofFile: (file: File | Promise<File>, label?: string) =>
      taking.mutate(async () => {
        const whole = await file;
        return sampled(label ?? whole.name, await uploadOf(whole.name, whole), whole);
      }),
    ofFolder: (path: string) =>
      taking.mutate(async () => {
        const response = await request(api("describe/sample", { path }));
        return sampled(path, await uploadOf(path, await response.blob()));
      }),
    ofCluster: (stream: string) =>
      taking.mutate(async () => {
        const recent = await post<Sample>(api(`streams/${encodeURIComponent(stream)}/recent`));
        return sampled("Recent events", { kind: "recent", ...recent });
      }),
  };
}

export type Sampler = ReturnType<typeof useSampler>;

interface Props {
  sampler: Sampler;
  /** The stream, once it is stored. */
  stream?: string;
  /** Stores a stream that is not, so that its topic can be read. */
  connect: ReactNode;
}

export function SampleSources({ sampler, stream, connect }: Props) {
  const recent = stream ? <Recent sampler={sampler} stream={stream} /> : connect;
  const tabs = [
    { id: "file", label: "A file", content: <Drop sampler={sampler} /> },
    { id: "paste", label: "Paste", content: <Paste sampler={sampler} /> },
    useSession().mode === "folder"
      ? { id: "folder", label: "From the folder", content: <OfFolder sampler={sampler} /> }
      : { id: "recent", label: "Recent events", content: recent },
  ];
  const padded = tabs.map((tab) => ({ ...tab, content: <div className={styles.source}>{tab.content}</div> }));
  return <Tabs label="Where the sample comes from" tabs={padded} />;
}

function Drop({ sampler }: { sampler: Sampler }) {
  return (
    <DropZone
      className={styles.drop}
      aria-label="Drop a file of events"
      onDrop={({ items }) => {
        const item = items.find(isFileDropItem);
        if (item) sampler.ofFile(item.getFile());
      }}
    >
      <FileUp aria-hidden size={28} />
      <strong>Drop a file of events here</strong>
      <Hint>A table (CSV, as Excel or a historian saves it) or JSON. Its first 1,000 events are looked at.</Hint>
      <FileButton onFile={(file) => sampler.ofFile(file)}>Choose a file</FileButton>
    </DropZone>
  );
}

function Paste({ sampler }: { sampler: Sampler }) {
  const [text, setText] = useState("");
  return (
    <>
      <TextField
        label="Events"
        description="Cells copied from a spreadsheet, with their header row; lines of CSV; or JSON."
        multiline
        mono
        value={text}
        onChange={setText}
      />
      <div>
        <Button isDisabled={!text.trim()} onPress={() => sampler.ofFile(pasted(text), "Pasted events")}>
          Use these events
        </Button>
      </div>
    </>
  );
}

function OfFolder({ sampler }: { sampler: Sampler }) {
  return (
    <Loaded query={useGet<FolderSample[]>("describe/samples")}>
      {(files) =>
        files.length === 0 ? (
          <Hint>The folder has no file of events. Their names end in .csv, .tsv, .jsonl, .ndjson or .json.</Hint>
        ) : (
          <Select
            label="File of the folder"
            options={files.map(({ path }) => ({ id: path, label: path }))}
            value={null}
            onChange={sampler.ofFolder}
          />
        )
      }
    </Loaded>
  );
}

function Recent({ sampler, stream }: { sampler: Sampler; stream: string }) {
  return (
    <>
      <Hint>
        Reads the newest 1,000 messages of the stream, and disturbs no pipeline. A pod is started for that, which takes
        a few seconds.
      </Hint>
      <div>
        <Button icon={Radio} isPending={sampler.isPending} onPress={() => sampler.ofCluster(stream)}>
          Fetch recent events
        </Button>
      </div>
    </>
  );
}
