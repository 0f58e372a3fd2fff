import type { Resource } from "./types";

export type Tone = "neutral" | "good" | "warning" | "bad" | "info" | "accent";

export interface Health {
  tone: Tone;
  label: string;
  message?: string;
}

/** The operator's reasons, in plain words. */
const REASONS: Record<string, [Tone, string]> = {
  Healthy: ["good", "Healthy"],
  Running: ["good", "Running"],
  Valid: ["good", "Ready"],
  Completed: ["neutral", "Completed"],
  Suspended: ["neutral", "Stopped"],
  Deleting: ["neutral", "Being deleted"],
  NotStarted: ["neutral", "Not started"],
  Starting: ["info", "Starting"],
  Updating: ["info", "Updating"],
  Stopping: ["info", "Stopping"],
  Draining: ["info", "Finishing its work"],
  Waiting: ["warning", "Waiting"],
  OnStandby: ["warning", "On standby"],
  StateChange: ["warning", "Change held back"],
  LagGrowing: ["warning", "Falling behind"],
  OutOfRange: ["warning", "Values out of range"],
  DeadLetters: ["warning", "Events set aside"],
  SchemaDrift: ["warning", "Unexpected fields"],
  RateOutOfRange: ["warning", "Unexpected rate"],
  LatencyTooHigh: ["warning", "Events arrive late"],
  Silent: ["bad", "Silent"],
  SilentMembers: ["bad", "Some are silent"],
  Invalid: ["bad", "Has errors"],
  Unsupported: ["bad", "Cannot run here"],
  AccessWithdrawn: ["bad", "Access withdrawn"],
  KafkaUnreachable: ["bad", "Kafka unreachable"],
  BrokerUnreachable: ["bad", "Kafka unreachable"],
  StageFailing: ["bad", "Failing"],
  StageCrashing: ["bad", "Crashing"],
  StageStuck: ["bad", "Stuck"],
  StateFull: ["bad", "Memory full"],
  CannotStart: ["bad", "Cannot start"],
  SinkUnreachable: ["bad", "Cannot deliver"],
  ServerUnavailable: ["bad", "Server unavailable"],
  BrokenPromise: ["bad", "Wrong output"],
};

/** A reason that is not listed is one of something that went wrong. */
export function healthOfReason(reason: string, message?: string): Health {
  const words = reason.replace(/(?<=[a-z])[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);
  const [tone, label] = REASONS[reason] ?? ["bad", words];
  return { tone, label, message: message || undefined };
}

export const reasonLabel = (reason: string) => healthOfReason(reason).label;

/** The one thing to say of a resource: why it is not ready, else why it is not healthy, else that it is well. */
export function healthOf({ status, file }: Pick<Resource<unknown>, "status" | "file">): Health {
  const [ready, healthy] = ["Ready", "Healthy"].map((type) => status?.conditions?.find((it) => it.type === type));
  if (!ready) {
    const error = status?.diagnostics?.find((it) => it.severity === "error");
    if (error) return healthOfReason("Invalid", error.message);
    return file ? { tone: "neutral", label: "In folder" } : { tone: "info", label: "Pending" };
  }
  const decisive = ready.status === "True" && healthy && healthy.status !== "Unknown" ? healthy : ready;
  return healthOfReason(decisive.reason, decisive.message);
}
