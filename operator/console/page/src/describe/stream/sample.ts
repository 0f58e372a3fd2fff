// A sample of a stream, wherever it comes from.

import { SAMPLE_BYTES, type Reading, type Upload } from "../api";

export interface Sampled {
  /** Tells it from every other, in place of its content. */
  id: number;
  label: string;
  upload: Upload;
  /** All of it, if the user brought it. */
  file?: File;
}

let count = 0;

export const sampled = (label: string, upload: Upload, file?: File): Sampled => ({ id: ++count, label, upload, file });

/** Only the start of a file is sent, as it is: the server finds out its encoding and layout. */
export async function uploadOf(name: string, content: Blob): Promise<Upload> {
  const reader = new FileReader();
  await new Promise((resolve, reject) => {
    reader.onload = resolve;
    reader.onerror = () => reject(new Error(`${name} cannot be opened. Is it a folder, or has it been moved?`));
    reader.readAsDataURL(content.slice(0, SAMPLE_BYTES));
  });
  return { kind: "file", name, base64: (reader.result as string).split(",")[1] ?? "", reading: {} };
}

/** Cells that are copied from a spreadsheet have tabs between them. */
export function pasted(text: string): File {
  const ending = /^\s*(\{|\[\s*\{)/.test(text) ? "json" : text.includes("\t") ? "tsv" : "csv";
  return new File([text], `pasted.${ending}`);
}

export const readingOf = ({ upload }: Sampled): Reading => (upload.kind === "file" ? upload.reading : {});

export const reread = ({ label, upload, file }: Sampled, reading: Reading) =>
  sampled(label, upload.kind === "file" ? { ...upload, reading } : upload, file);

/** The ending under which previews could read it as it is. */
export function endingToKeep(sample: Sampled): string | undefined {
  const needsHelp = Object.values(readingOf(sample)).some(Boolean);
  return needsHelp ? undefined : /\.(csv|tsv|jsonl|ndjson|json)$/i.exec(sample.file?.name ?? "")?.[1]?.toLowerCase();
}
