import { useQuery } from "@tanstack/react-query";
import { post, useApi, type Diagnostic, type Kind, type Problem } from "../api";
import { Loading, Note, ProblemNote, Prose, Stack } from "../ui";
import styles from "./Knowledge.module.css";

interface Affected {
  resource: { kind: Kind; name: string };
  action: "affected" | "broken";
  safe: boolean;
  effects: { message: string }[];
  errors: Diagnostic[];
}

const NOUNS: Partial<Record<Kind, string>> = { Pipeline: "pipeline", EventStream: "stream", KnowledgeGraph: "graph" };

/** Which other pipelines and streams would change or break if these manifests were saved. */
export function Impact({ yaml }: { yaml: string }) {
  const url = useApi()("knowledge/impact");
  const { data, error, refetch } = useQuery<{ affected: Affected[]; mended: string[] }, Problem>({
    queryKey: [url, yaml],
    queryFn: ({ signal }) => post(url, { yaml }, signal),
    gcTime: 0,
    refetchOnWindowFocus: false,
  });
  if (error) return <ProblemNote problem={error} onRetry={refetch} />;
  if (!data) return <Loading label="Finding out which pipelines this changes…" />;

  return (
    <div role="status" aria-label="What this does to pipelines">
      <Stack gap={2}>
        {data.affected.length + data.mended.length === 0 && <Note tone="good" title="No pipeline changes." />}
        {data.affected.map(({ resource, action, safe, effects, errors }) => (
          <Note
            key={`${resource.kind}/${resource.name}`}
            tone={action === "broken" ? "bad" : safe ? "info" : "warning"}
            title={`The ${NOUNS[resource.kind] ?? "resource"} \`${resource.name}\` would ${action === "broken" ? "break" : "change"}.`}
          >
            <ul className={styles.plain}>
              {[...errors, ...effects].map(({ message }, index) => (
                <li key={index}>
                  <Prose>{message}</Prose>
                </li>
              ))}
            </ul>
          </Note>
        ))}
        {data.mended.map((name) => (
          <Note key={name} tone="good" title={`The pipeline \`${name}\` would lose its errors.`} />
        ))}
      </Stack>
    </div>
  );
}
