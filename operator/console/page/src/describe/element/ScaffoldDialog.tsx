import { useMutation } from "@tanstack/react-query";
import { Download } from "lucide-react";
import { useState } from "react";

import { request, useApi, useGet } from "../../api";
import { Button, Dialog, download, ProblemNote, Segmented, Stack, TextField } from "../../ui";
import type { Scaffolds } from "../api";
import { useForm } from "../form/draft";
import { Hint } from "../form/layout";
import styles from "./element.module.css";

const LABELS: Record<string, string> = { rust: "Rust", python: "Python", flink: "Flink (Java)" };

export function ScaffoldDialog({ onClose }: { onClose: () => void }) {
  const api = useApi();
  const { name, text } = useForm();
  const choices = useGet<Scaffolds>("describe/scaffold");
  const [sdk, setSdk] = useState("python");
  const [typed, setTyped] = useState<string>();
  const checkout = typed ?? choices.data?.checkout ?? "";
  const sdks = choices.data?.sdks ?? [];
  const archive = `${name}.tar.gz`;
  const making = useMutation({
    async mutationFn() {
      const response = await request(api("describe/scaffold"), { method: "POST", body: { yaml: text, sdk, checkout } });
      download(archive, await response.blob());
    },
  });
  const test = sdks.find((it) => it.name === sdk)?.test ?? "";
  const footer = (
    <>
      <Button onPress={onClose}>Close</Button>
      <Button variant="primary" icon={Download} isPending={making.isPending} onPress={() => making.mutate()}>
        Download {archive}
      </Button>
    </>
  );
  return (
    <Dialog title="Download a project" onClose={onClose} footer={footer}>
      <Stack gap={3}>
        <Hint>It holds this description as typed code. A programmer only adds what to do with an event.</Hint>
        <div>
          <Segmented
            label="Language"
            options={sdks.map(({ name }) => ({ id: name, label: LABELS[name] ?? name }))}
            value={sdk}
            onChange={setSdk}
          />
        </div>
        <TextField
          label="Folder with Penstock's sources"
          description="On the machine that will build it. The project takes its SDK from there."
          placeholder="/home/ada/penstock"
          mono
          value={checkout}
          onChange={setTyped}
        />
        <pre className={styles.commands}>{`tar xzf ${archive} && cd ${name}\n${test}\npenstock element pack`}</pre>
        <ProblemNote problem={choices.error ?? making.error} />
      </Stack>
    </Dialog>
  );
}
