import { useMutation } from "@tanstack/react-query";
import { useId, useState } from "react";

import { post, useApi, useGet, useResources } from "../../api";
import { Button, Dialog, FileButton, Note, ProblemNote, Row, Select, Stack, TextField } from "../../ui";
import { LARGEST_DESCRIPTION, type Imported } from "../api";
import { Grid, Hint, More, namesControl } from "../form/layout";
import { ImportedItem } from "./ImportedItem";

type Entry = "url" | "token" | "tokenSecret" | "caSecret" | "at" | "prefix" | "broker";

const NO_BROKER = "(none)";

export function ImportDialog({ onClose }: { onClose: () => void }) {
  const api = useApi();
  const id = useId();
  const prefixes = useGet<{ prefixes: string[] | null }>("describe/import").data?.prefixes;
  const brokers = useResources("Broker").data ?? [];
  const [entries, setEntries] = useState<Partial<Record<Entry, string>>>({});
  const [file, setFile] = useState<File>();
  const importing = useMutation({
    async mutationFn() {
      if (file && file.size > LARGEST_DESCRIPTION) throw new Error("A description may have 1 MiB at most.");
      return post<Imported>(api("describe/import"), { ...entries, text: await file?.text() });
    },
  });
  const entry = (key: Entry) => ({
    value: entries[key] ?? "",
    onChange: (text: string) => setEntries({ ...entries, [key]: text.trim() || undefined }),
  });

  if (importing.data) {
    const footer = (
      <>
        <Button onPress={importing.reset}>Back</Button>
        <Button onPress={onClose}>Done</Button>
      </>
    );
    return (
      <Dialog title="Look it over" size="large" onClose={onClose} footer={footer}>
        <Stack gap={3}>
          <Hint>Nothing is saved yet. A host can read every field of the events that its step gets.</Hint>
          {importing.data.warnings.map((warning) => (
            <Note key={warning} tone="warning" title={warning} />
          ))}
          {importing.data.items.map((item, index) => (
            <ImportedItem key={index} {...item} />
          ))}
        </Stack>
      </Dialog>
    );
  }
  const footer = (
    <>
      <Button onPress={onClose}>Cancel</Button>
      <Button variant="primary" type="submit" form={id} isPending={importing.isPending}>
        Show it
      </Button>
    </>
  );
  return (
    <Dialog title="Import an element" size="large" onClose={onClose} footer={footer}>
      <form
        id={id}
        onSubmit={(event) => {
          event.preventDefault();
          importing.mutate();
        }}
      >
        <Stack gap={3}>
          <Hint>Use an element or a stream that runs at another site or company. You see it before it is saved.</Hint>
          <TextField label="URL" placeholder="https://partner.example/spike" mono autoFocus {...entry("url")} />
          {prefixes && (
            <Note>
              {`This console fetches ${prefixes.length > 0 ? `only from ${prefixes.join(", ")}. For another host` : "nothing itself. So"}, enter the URL and choose the description as a file.`}
            </Note>
          )}
          <Row gap={3} wrap>
            <FileButton onFile={setFile}>Choose the description as a file</FileButton>
            {file && (
              <>
                <span>{file.name}</span>
                <Button size="small" variant="quiet" onPress={() => setFile(undefined)}>
                  Fetch it instead
                </Button>
              </>
            )}
          </Row>
          <Grid>
            <TextField label="Token" type="password" description="Used once, and not kept." {...entry("token")} />
            <TextField
              label="Secret with the token"
              placeholder="partner/token"
              description="Its name and key, for pipelines."
              {...entry("tokenSecret")}
            />
          </Grid>
          <More label="Names, addresses and certificates" isNeeded={namesControl(importing.error)}>
            <Grid>
              <TextField label="Name prefix" placeholder="partner-" {...entry("prefix")} />
              <TextField label="Address from the cluster" placeholder="The same" {...entry("at")} />
              <TextField label="Secret with its authority" placeholder="partner/ca.crt" {...entry("caSecret")} />
              <Select
                label="Broker"
                options={[{ id: NO_BROKER, label: "None" }, ...brokers.map(({ name }) => ({ id: name, label: name }))]}
                value={entries.broker ?? NO_BROKER}
                onChange={(name) => entry("broker").onChange(name === NO_BROKER ? "" : name)}
              />
            </Grid>
          </More>
          <ProblemNote problem={importing.error} />
        </Stack>
      </form>
    </Dialog>
  );
}
