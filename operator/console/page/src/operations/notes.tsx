import type { UseQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";

import { useNamespace, type Health, type Problem } from "../api";
import { Badge, formatTime, Loaded, Note, ProblemNote, TONE_ICONS } from "../ui";

export function StandingBadge({ standing: { tone, label } }: { standing: Health }) {
  return (
    <Badge tone={tone} icon={TONE_ICONS[tone]}>
      {label}
    </Badge>
  );
}

/** `to` completes "To ...". */
export function MissingRole({ to, roles }: { to: string; roles: string[] }) {
  const names = roles.map((role) => `\`penstock-${role}\``).join(" and ");
  const needs = `the ${roles.length > 1 ? "roles" : "role"} ${names} in the namespace \`${useNamespace()}\``;
  return <Note tone="neutral">{`To ${to}, you need ${needs}.`}</Note>;
}

/** The server's refusals name the role that is missing, and are no cause for alarm. */
export function Refusal({ problem }: { problem: Problem | null | undefined }) {
  if (problem?.status !== 403) return <ProblemNote problem={problem} />;
  return (
    <Note tone="neutral" title={problem.message}>
      {problem.help}
    </Note>
  );
}

export const NOTHING_RUNS =
  "Nothing runs in a folder, so this shows what the check finds. Dashboards and the inbox use sample events; rates need a cluster.";

/** Health that is no longer current must not pass for it. */
export function Outdated({ query: { error, data, dataUpdatedAt } }: { query: UseQueryResult<unknown, Problem> }) {
  if (!error || data === undefined) return null;
  return (
    <Note tone="warning" role="status" title={`This is how things were at ${formatTime(dataUpdatedAt)}.`}>
      {error.message}
    </Note>
  );
}

export function Readable<T>({ query, children }: { query: UseQueryResult<T, Problem>; children(data: T): ReactNode }) {
  if (query.error?.status === 403) return <MissingRole to="see pipelines and streams" roles={["viewer"]} />;
  return <Loaded query={query}>{children}</Loaded>;
}
