import { useGet, useNamespace } from "../api";
import { Link, Loaded, Prose } from "../ui";
import type { Dependent } from "./api";
import styles from "./Dependents.module.css";
import { pageOf } from "./links";

type Subject = { stream: string } | { term: string; property?: string };

function words({ step, how, property, stream }: Dependent): string {
  const does = {
    reads: "reads it",
    standby: "has it as a standby",
    fact: `takes \`${property}\` from the knowledge`,
    names: "has it as a setting",
    described: `reads \`${stream}\`, which is described with it`,
    through: `reads \`${stream}\`, which depends on it`,
  }[how];
  return `${step === null ? "It" : `Step \`${step}\``} ${does}.`;
}

/** The pipelines that a change to a stream, an instance, a class or a property would reach. */
export function Dependents(subject: Subject) {
  const here = useNamespace();
  const dependents = useGet<Dependent[]>("dependents", { params: subject, refetchInterval: 10_000 });
  function list(all: Dependent[]) {
    const pipelines = new Map<string, Dependent[]>();
    for (const it of all) {
      const name = it.pipeline.namespace === here ? it.pipeline.name : `${it.pipeline.namespace}/${it.pipeline.name}`;
      pipelines.set(name, [...(pipelines.get(name) ?? []), it]);
    }
    if (!all.length) return <p className="muted">No pipeline of this namespace depends on it.</p>;
    return (
      <ul className={styles.list}>
        {[...pipelines].map(([name, uses]) => (
          <li key={name}>
            <Link href={uses[0] && hrefOf(uses[0])}>{name}</Link>
            {uses.map((it, at) => (
              <p key={at}>
                <Prose>{words(it)}</Prose>
              </p>
            ))}
          </li>
        ))}
      </ul>
    );
  }
  return <Loaded query={dependents}>{list}</Loaded>;
}

function hrefOf({ pipeline: { namespace, name }, step }: Dependent) {
  const query = step === null ? "" : `?${new URLSearchParams({ step })}`;
  return `/${encodeURIComponent(namespace)}/${pageOf("pipelines", name)}${query}`;
}
