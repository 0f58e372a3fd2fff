import { useNamespace, usePath } from "../api";
import { Link } from "../ui";

export const pageOf = (section: "pipelines" | "streams", name: string) => `${section}/${encodeURIComponent(name)}`;

/** Takes `NAME`, or `NAMESPACE/NAME`. */
export function StreamLink({ name }: { name: string }) {
  const here = useNamespace();
  const [own = "", namespace = here] = name.split("/").reverse();
  return <Link href={`/${encodeURIComponent(namespace)}/${pageOf("streams", own)}`}>{name}</Link>;
}

export function StreamLinks({ names }: { names: string[] }) {
  if (!names.length) return <span className="muted">–</span>;
  return names.map((name, at) => (
    <span key={name}>
      {at > 0 && ", "}
      <StreamLink name={name} />
    </span>
  ));
}

export function PipelineLink({ name }: { name: string }) {
  return <Link href={usePath()(pageOf("pipelines", name))}>{name}</Link>;
}
