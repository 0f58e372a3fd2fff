import { useEffect, useEffectEvent, useState } from "react";

import { TextField } from "../../ui";

interface Props {
  label: string;
  value: string;
  description?: string;
  /** What is wrong with a text, if anything. */
  check: (text: string) => string | undefined;
  onCommit: (text: string) => void;
  /** Every text that is right counts at once. */
  isEager?: boolean;
}

/** For a name that other things go by: it changes on Enter or on leaving, and never to a wrong one. */
export function NameField({ value, check, onCommit, isEager, ...props }: Props) {
  const [typed, setTyped] = useState<{ text: string; over: string }>();
  const text = typed?.over === value ? typed.text : value;
  const error = text === value ? undefined : check(text.trim());

  function commit() {
    if (error || text === value) return;
    setTyped(undefined);
    if (text.trim() !== value) onCommit(text.trim());
  }

  // A field that is taken off the page gets no blur.
  const leave = useEffectEvent(commit);
  useEffect(() => () => leave(), []);

  return (
    <TextField
      {...props}
      value={text}
      error={error}
      onChange={(text) => {
        const counts = isEager && !check(text);
        setTyped(counts ? undefined : { text, over: value });
        if (counts) onCommit(text);
      }}
      onBlur={commit}
      onKeyDown={(event) => (event.key === "Enter" ? commit() : event.continuePropagation())}
    />
  );
}

export const RESOURCE_NAME_RULE = "Use small letters, digits and dashes, with a letter or digit at both ends.";
