// Why an event was set aside, in plain words.

const REASONS = new Map(
  Object.entries({
    undecodable: ["Unreadable", "It does not fit the stream's description. Mend the event here, or the description."],
    "out-of-range": ["Out of range", "Mend the value here, or the range in the stream's description."],
    late: ["Too late", "Later events had been counted by then. If it is resent, such a step sets it aside again."],
    future: ["From the future", "The sender's clock is ahead, or the time is read in the wrong way."],
    failed: ["The step failed", "Mend the step's settings, or the event."],
    refused: ["Refused", "The server that should take it said no."],
  }),
);

export function reasonOf(reason: string) {
  const [label = reason, advice] = REASONS.get(reason) ?? [];
  return { label, advice };
}

export const LETTER_STATES = { open: "Open", resent: "Resent", earlierRun: "Of an earlier run" };
