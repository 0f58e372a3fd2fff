// How a pipeline or a stream stands: on a cluster by its status, in a folder by what the check finds.

import { healthOf, healthOfReason, type Diagnostic, type Health, type Resource, type Tone } from "../api";

export interface Standing extends Health {
  /** When it came to be so. */
  since?: string;
}

const WEIGHTS: Record<Tone, number> = { bad: 0, warning: 1, info: 2, accent: 2, good: 3, neutral: 4 };

export const isTrouble = ({ tone }: Health) => tone === "bad" || tone === "warning";

export const troubleFirst = (a: Health, b: Health) => WEIGHTS[a.tone] - WEIGHTS[b.tone];

export const isAbout = ({ resource }: Diagnostic, kind: string, namespace: string, name: string) =>
  resource?.kind === kind && resource.namespace === namespace && resource.name === name;

export function ofFindings(findings: Diagnostic[]): Standing {
  const error = findings.find((it) => it.severity === "error");
  if (error) return healthOfReason("Invalid", error.message);
  if (findings[0]) return { tone: "warning", label: "Has warnings", message: findings[0].message };
  return { tone: "good", label: "Checked" };
}

export function ofStatus(resource: Resource<unknown>): Standing {
  const health = healthOf(resource);
  const decisive = resource.status?.conditions?.findLast(({ message }) => message === health.message);
  return { ...health, since: decisive?.lastTransitionTime };
}

/** Whether some version has pods at work, be it an earlier one. */
export const isRunning = ({ status }: Resource<unknown>) =>
  status?.conditions?.some((it) => it.type === "Running" && it.status === "True") ?? false;

/** Whether each word is somewhere in these texts. */
export function matches(search: string, texts: (string | undefined)[]): boolean {
  const all = texts.join("\n").toLowerCase();
  return search
    .toLowerCase()
    .split(/\s+/)
    .every((word) => all.includes(word));
}

/** What to do about each of the operator's reasons. */
export const ADVICE: Record<string, string | undefined> = {
  Silent: "All that was sent has been read, so look at the sensor and its network.",
  SilentMembers: "The others are still sending, so look at these sensors and their gateway.",
  LagGrowing: "Events come faster than they are processed. Give the step more replicas.",
  OutOfRange: "The sensor may be broken, or may now send another unit.",
  DeadLetters: "The other events go on. Those that were set aside are under Dead letters.",
  SchemaDrift: "New firmware may have added or renamed fields. Add them to the stream's description.",
  RateOutOfRange: "The sampling rate may have changed, events may be lost, or two devices may send as one.",
  LatencyTooHigh: "A gateway may be holding events back, or a device's clock may be slow.",
  ServerUnavailable: "It goes on trying by itself. Check the server, its address and the login.",
  BrokerUnreachable: "It goes on by itself once Kafka is back. Tell whoever runs the cluster.",
  SinkUnreachable: "Events wait meanwhile. Check the topic's settings, and the right to write to it.",
  StageCrashing: "Events wait meanwhile. The pod's log says why; it may need more memory.",
  StageStuck: "Events wait meanwhile. The pod's log says why; a step may be at its memory limit.",
  CannotStart: "Check the element's image, or go back to its former version.",
  BrokenPromise: "Tell whoever made this element.",
  Invalid: "Open it in the editor, which shows each error at its place.",
  Waiting: "It starts by itself once what it needs is there.",
  AccessWithdrawn: "Ask the stream's owner, or whoever grants the topics.",
};
