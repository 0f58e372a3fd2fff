import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { post, Problem, useApi } from "../api";
import { toYaml } from "../manifest";
import { Button, counted, Dialog, FileButton, Note, ProblemNote, Row, Stack, TextField } from "../ui";
import type { Counts, Overview, Prefix } from "./api";
import { graphYaml, type Draft } from "./drafts";
import { SaveDrafts } from "./SaveDrafts";
import { nameProblem, prefixProblem } from "./words";

const MAX_FILE_MIB = 64;
/** What a ConfigMap holds, less a little for its name. */
const MAX_PACKED_BYTES = 1_040_000;

interface Vocabulary {
  facts: number;
  terms: Counts;
  prefixes: Prefix[];
}

async function pack(file: File): Promise<Blob> {
  const refusal = (message: string) =>
    new Problem(413, { message, help: "Import the part that you need, or split the file." });
  if (file.size > MAX_FILE_MIB << 20) throw refusal(`The file is larger than ${MAX_FILE_MIB} MiB.`);
  const [first, second] = new Uint8Array(await file.slice(0, 2).arrayBuffer());
  const isPacked = first === 0x1f && second === 0x8b;
  const packed = isPacked ? file : await new Response(file.stream().pipeThrough(new CompressionStream("gzip"))).blob();
  if (packed.size > MAX_PACKED_BYTES)
    throw refusal("Even compressed, the file is larger than the 1 MB that Kubernetes stores in one piece.");
  return packed;
}

const base64 = async (blob: Blob) =>
  btoa(Array.from(new Uint8Array(await blob.arrayBuffer()), (byte) => String.fromCharCode(byte)).join(""));

interface Props {
  overview: Overview;
  onClose: () => void;
}

export function ImportVocabulary({ overview, onClose }: Props) {
  const api = useApi();
  const [name, setName] = useState("");
  const [prefixes, setPrefixes] = useState<Prefix[]>([]);
  const [drafts, setDrafts] = useState<Draft[]>();
  const reading = useMutation({
    async mutationFn(file: File) {
      const packed = await pack(file);
      const key = `${file.name
        .replace(/\.gz$/i, "")
        .replace(/[^\w.-]+|\.{2,}/g, "-")
        .slice(-200)}.gz`;
      const found = await post<Vocabulary>(api("knowledge/vocabulary", { name: file.name }), packed);
      setName(
        key
          .toLowerCase()
          .split(".")[0]
          ?.match(/[a-z0-9]+/g)
          ?.join("-") ?? "",
      );
      setPrefixes(found.prefixes);
      return { ...found, file: file.name, key, data: await base64(packed) };
    },
  });
  const read = reading.data;
  const wrongPrefix = ({ prefix }: Prefix, place: number) =>
    prefix && prefixProblem(prefix, [...overview.prefixes, ...prefixes.slice(0, place)]);
  const wrongName = nameProblem(name, overview.graphs);

  function review({ key, data }: { key: string; data: string }) {
    const configMap = { name: `${name}-vocabulary`, key };
    const metadata = { name: configMap.name, labels: { "penstock.dev/vocabulary": "true" } };
    const document = toYaml({ apiVersion: "v1", kind: "ConfigMap", metadata, binaryData: { [key]: data } });
    const declared = prefixes.filter((it) => it.prefix).map((it) => [it.prefix, it.iri] as const);
    const spec = { prefixes: declared.length ? Object.fromEntries(declared) : undefined, documents: [{ configMap }] };
    setDrafts([{ name, yaml: `${graphYaml(name, spec)}---\n${document}` }]);
  }

  if (drafts) return <SaveDrafts drafts={drafts} onCancel={() => setDrafts(undefined)} onSaved={onClose} />;
  const footer = (
    <>
      <Button onPress={onClose}>Cancel</Button>
      <Button
        variant="primary"
        isDisabled={!read || Boolean(wrongName) || prefixes.some(wrongPrefix)}
        onPress={() => read && review(read)}
      >
        Review and save…
      </Button>
    </>
  );
  return (
    <Dialog title="Import a vocabulary" onClose={onClose} footer={footer}>
      <Stack gap={3}>
        <p className="muted">
          A published vocabulary, such as Brick or SOSA, brings classes and properties that you can use and extend. The
          file may be Turtle, N-Triples, JSON-LD or RDF/XML, plain or gzip.
        </p>
        <Row>
          <FileButton isPending={reading.isPending} onFile={reading.mutate}>
            {read ? "Choose another file" : "Choose a file"}
          </FileButton>
        </Row>
        <ProblemNote problem={reading.error} />
        {read && (
          <>
            <Note tone="good" role="status" title={`\`${read.file}\` holds ${counted(read.facts, "fact")}.`}>
              {counted(read.terms.class, "class", "classes")}, {counted(read.terms.property, "property", "properties")}{" "}
              and {counted(read.terms.instance, "instance")}
            </Note>
            <TextField label="Name" value={name} onChange={setName} error={wrongName} />
            {prefixes.map((it, place) => (
              <TextField
                key={it.iri}
                label={`Prefix for ${it.iri}`}
                mono
                placeholder="None"
                value={it.prefix}
                error={wrongPrefix(it, place)}
                onChange={(prefix) => setPrefixes(prefixes.map((other) => (other === it ? { ...it, prefix } : other)))}
              />
            ))}
          </>
        )}
      </Stack>
    </Dialog>
  );
}
