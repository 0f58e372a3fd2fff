import { useState } from "react";

import { Button, Dialog, FileButton, Stack, TextField } from "../../ui";
import type { Sample } from "../planning";
import { cut, LARGEST_SAMPLE } from "./samples";

interface Props {
  stream: string;
  onClose: (sample?: Sample) => void;
}

const ENDINGS = [".csv", ".tsv", ".json", ".jsonl", ".ndjson"];

/** Of a large file, only the first lines are read. */
async function sampleOf(file: File): Promise<Sample> {
  const bytes = new Uint8Array(await file.slice(0, LARGEST_SAMPLE + 4).arrayBuffer());
  const marked = bytes[0] === 0xff ? "utf-16le" : bytes[0] === 0xfe ? "utf-16be" : "utf-8";
  let text: string;
  try {
    text = new TextDecoder(marked, { fatal: true }).decode(bytes, { stream: true });
  } catch {
    text = new TextDecoder("windows-1252").decode(bytes);
  }
  return { name: file.name, text: file.size > bytes.length ? cut(text, text.length - 1) : text };
}

export function SampleDialog({ stream, onClose }: Props) {
  const [text, setText] = useState("");
  const [error, setError] = useState<string>();
  const pasted = { name: /^\s*[[{]/.test(text) ? "pasted.json" : "pasted.csv", text: cut(text, LARGEST_SAMPLE) };
  const footer = (
    <>
      <FileButton
        accept={ENDINGS}
        onFile={(file) => void sampleOf(file).then(onClose, () => setError("That file cannot be read."))}
      >
        Choose a file
      </FileButton>
      <Button variant="primary" isDisabled={!text.trim()} onPress={() => onClose(pasted)}>
        Use these events
      </Button>
    </>
  );
  return (
    <Dialog title={`Sample events of ${stream}`} isOpen onClose={() => onClose()} footer={footer}>
      <Stack>
        <TextField
          autoFocus
          multiline
          mono
          rows={8}
          label="Events"
          description="Paste rows from a spreadsheet, with their header, or JSON. Up to 1 MiB is used, and nothing is stored."
          error={error}
          value={text}
          onChange={setText}
        />
      </Stack>
    </Dialog>
  );
}
