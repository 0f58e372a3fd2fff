import type { ReactNode } from "react";

import { healthOfReason, useSession, type Diagnostic, type Fault, type Status } from "../api";
import { Note, Prose, Stack } from "../ui";
import { ADVICE } from "./standing";

interface Props {
  faults?: Fault[];
  diagnostics?: Diagnostic[];
  action?: (step: string) => ReactNode;
}

/** Why the spec is not in effect, and what else the conditions tell that no fault or diagnostic does. */
export function conditionFaults(status: Status | null | undefined): Fault[] {
  const isExplained = status?.diagnostics?.some((it) => it.severity === "error");
  return (status?.conditions ?? []).filter(
    ({ type, status, reason }) =>
      (type === "Ready" && status !== "True" && reason !== "Suspended" && !isExplained) ||
      (type === "StatePressure" && status === "True") ||
      (type === "Healthy" && ["OnStandby", "NoMetrics"].includes(reason)),
  );
}

/** All that is wrong, each with what to do about it. */
export function Findings({ faults = [], diagnostics = [], action }: Props) {
  const folder = `${useSession().place}/`;
  const notes = [
    ...faults.map(({ reason, message, step }) => {
      const { tone, label } = healthOfReason(reason);
      return { tone, title: label, message, step, help: ADVICE[reason] };
    }),
    ...diagnostics.map(({ severity, message, help, step, file, line }) => {
      const [tone, word] = severity === "error" ? (["bad", "Error"] as const) : (["warning", "Warning"] as const);
      const title = file ? `${word} in \`${file.replace(folder, "")}\`${line ? `, line ${line}` : ""}` : word;
      return { tone, title, message, step, help };
    }),
  ];
  if (!notes.length) return null;
  return (
    <Stack gap={2}>
      {notes.map(({ tone, title, message, step, help }, at) => (
        <Note key={at} tone={tone} title={title} action={step && action?.(step)}>
          {[message, help].map((text, at) => (
            <p key={at}>{text && <Prose>{sentence(text)}</Prose>}</p>
          ))}
        </Note>
      ))}
    </Stack>
  );
}

const sentence = (text: string) => (/[.?!]$/.test(text) ? text : `${text}.`);
