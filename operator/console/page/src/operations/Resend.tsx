import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";

import { post, useApi, type Problem } from "../api";
import { Button, Checkbox, counted, Dialog, formatTime, Loading, Note, ProblemNote, Prose } from "../ui";
import { Stack, TextField, toast } from "../ui";
import { routeOf, type Choice, type Letter, type Running, type Tally } from "./api";
import styles from "./Letters.module.css";
import { LETTER_STATES, reasonOf } from "./reasons";

interface Props {
  running: Running;
  choice: Choice;
  /** If one was opened. It can be mended. */
  letter?: Letter;
  onResent: () => void;
  onClose: () => void;
}

/** Resends one letter, or all that were chosen. For those it first tells what would happen. */
export function Resend({ running, choice, letter, onResent, onClose }: Props) {
  const url = useApi()(routeOf(running, "resend"));
  const [text, setText] = useState(letter?.original);
  const [allowRepeats, setAllowRepeats] = useState(false);
  const asked = { choice, allowRepeats, mended: text === letter?.original ? undefined : text };

  const trial = useQuery<Tally, Problem>({
    queryKey: [url, asked],
    queryFn: ({ signal }) => post<Tally>(url, { ...asked, dryRun: true }, signal),
    enabled: !letter,
    refetchOnWindowFocus: false,
    retry: false,
    gcTime: 0,
  });
  const resend = useMutation<Tally, Problem>({
    mutationFn: () => post<Tally>(url, asked),
    onSuccess({ resent }) {
      if (!resent) return;
      toast(`Resent ${counted(resent, "event")}.`);
      onClose();
    },
    onSettled: onResent,
  });

  const tally = resend.data ?? trial.data;
  const isOpen = running.kind === "Pipeline" && (letter?.state ?? "open") === "open";
  const footer = (
    <>
      <Button onPress={onClose}>{isOpen ? "Cancel" : "Done"}</Button>
      {isOpen && (
        <Button
          variant="primary"
          isPending={resend.isPending}
          isDisabled={!letter && !tally?.resent}
          onPress={() => resend.mutate()}
        >
          {letter || !tally?.resent ? "Resend" : `Resend ${counted(tally.resent, "event")}`}
        </Button>
      )}
    </>
  );

  return (
    <Dialog
      title={letter ? `Dead letter ${letter.id}` : "Resend dead letters"}
      hasChanges={asked.mended !== undefined}
      onClose={onClose}
      footer={footer}
    >
      <Stack gap={3}>
        {letter && <Facts letter={letter} isOpen={isOpen} />}
        {letter && (
          <TextField
            label="Event"
            description={hintOf(letter, isOpen)}
            multiline
            mono
            rows={6}
            isReadOnly={!isOpen || letter.isCut}
            value={text}
            onChange={setText}
          />
        )}
        {!letter && (
          <p>
            They go to this pipeline alone, each once, and keep their times. A step that counts over time sets them
            aside again if it has moved on.
          </p>
        )}
        {trial.isLoading && <Loading label="Finding out what would happen…" />}
        {tally && <Outcome tally={tally} isOfOne={!!letter} />}
        {(allowRepeats || !!tally?.wouldRepeat) && (
          <Checkbox isSelected={allowRepeats} onChange={setAllowRepeats}>
            Resend even if some steps count an event twice
          </Checkbox>
        )}
        <ProblemNote problem={resend.error ?? trial.error} />
      </Stack>
    </Dialog>
  );
}

function Facts({ letter: { reason, message, step, time, key, state }, isOpen }: { letter: Letter; isOpen: boolean }) {
  const { label, advice } = reasonOf(reason);
  return (
    <>
      <Note tone="warning" title={label}>
        <p>
          <Prose>{message}</Prose>
        </p>
        {isOpen && <p>{advice}</p>}
      </Note>
      <p className="muted">
        Set aside by {step} at {formatTime(time)}
        {key && `, from ${key}`}. {state !== "open" && `${LETTER_STATES[state]}.`}
      </p>
    </>
  );
}

function hintOf({ isCut, isBinary }: Letter, isOpen: boolean) {
  if (isCut) return "This is only its beginning, so it cannot be mended here.";
  if (!isOpen) return undefined;
  return isBinary
    ? "It is binary, and is resent as it was unless you write the event here, as JSON."
    : "Change it if it is wrong. Only this pipeline gets the changed event.";
}

function Outcome({ tally, isOfOne }: { tally: Tally; isOfOne: boolean }) {
  const { resent, alreadyResent, wouldRepeat, refused, refusals } = tally;
  const some = (count: number) => (isOfOne ? "It" : counted(count, "event"));
  return (
    <div role="status">
      <Stack gap={2}>
        {resent > 0 && !isOfOne && <Note tone="good">{`${some(resent)} can be resent.`}</Note>}
        {alreadyResent > 0 && <Note>{`${some(alreadyResent)} had been resent before.`}</Note>}
        {wouldRepeat > 0 && (
          <Note tone="warning">{`${some(wouldRepeat)} had passed other steps, which would count such an event twice.`}</Note>
        )}
        {refused > 0 && (
          <Note tone="bad" title={`${some(refused)} cannot be resent`}>
            <ul className={styles.refusals}>
              {refusals.map(({ id, why }) => (
                <li key={id}>
                  <Prose>{isOfOne ? why : `Letter ${id}: ${why}`}</Prose>
                </li>
              ))}
            </ul>
          </Note>
        )}
      </Stack>
    </div>
  );
}
