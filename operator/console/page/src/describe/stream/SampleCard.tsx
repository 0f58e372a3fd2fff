import { useState } from "react";
import { useNavigate } from "react-router";

import { usePath } from "../../api";
import { SaveDialog } from "../../manifest/SaveDialog";
import { Button, Card, Confirm, counted, Loading, ProblemNote, Prose, Row, Stack } from "../../ui";
import { Text } from "../form/controls";
import { useForm } from "../form/draft";
import { Grid, Hint, More, namesControl } from "../form/layout";
import { ReadingOptions } from "./ReadingOptions";
import { readingOf, reread } from "./sample";
import { SampleSources } from "./SampleSources";
import styles from "./stream.module.css";
import type { Sampling } from "./useSampling";
import { Where } from "./Where";

interface Props {
  sampling: Sampling;
  /** The stream, if it is stored. */
  stream?: string;
  /** The other cards are shown too. */
  isStarted?: boolean;
}

export function SampleCard({ sampling, stream, isStarted }: Props) {
  const { sample, sampler, inferred, startOver } = sampling;
  const [isAsking, setAsking] = useState(false);
  // A stream of Avro or protobuf reads what nothing can be inferred from.
  const problem = sampling.decoded.data?.read ? null : sampling.problem;
  const notes = [...(sampling.decoded.data?.notes ?? []), ...((!startOver && inferred?.notes) || [])];
  const connect = isStarted ? <Hint>Its topic can be read once the stream is applied.</Hint> : <Connect />;
  const sources = <SampleSources sampler={sampler} stream={stream} connect={connect} />;
  return (
    <Card title="1. Sample">
      <Stack gap={3}>
        {!isStarted && sources}
        {sample && (
          <Row gap={2} wrap>
            <strong>{sample.label}</strong>
            {inferred && <span className="muted">{counted(inferred.events, "event")}</span>}
            {startOver && (
              <Button size="small" variant="quiet" onPress={() => setAsking(true)}>
                Take the fields from it anew…
              </Button>
            )}
          </Row>
        )}
        {sampling.isPending && <Loading label="Reading the sample…" />}
        <ProblemNote problem={sampler.problem ?? problem} />
        {notes.length > 0 && (
          <ul className={styles.notes}>
            {notes.map((note) => (
              <li key={note}>
                <Prose>{`${note}.`}</Prose>
              </li>
            ))}
          </ul>
        )}
        {sample?.upload.kind === "file" && (
          <More label="How the file is read" isNeeded={namesControl(problem ?? sampling.decoded.error)}>
            <ReadingOptions value={readingOf(sample)} onChange={(reading) => sampling.take(reread(sample, reading))} />
          </More>
        )}
        {isStarted && <More label={sample ? "Use another sample" : "Try it on a sample"}>{sources}</More>}
      </Stack>
      <Confirm
        title="Take the fields from the sample?"
        action="Replace the fields"
        isOpen={isAsking}
        onClose={() => setAsking(false)}
        onConfirm={() => startOver?.()}
      >
        The fields, with their meanings and units, the key and the time are replaced by what the sample suggests.
      </Confirm>
    </Card>
  );
}

/** The console reaches a topic only through a stream, so that it reaches no more than a manifest may. */
function Connect() {
  const form = useForm();
  const path = usePath();
  const navigate = useNavigate();
  const [isSaving, setSaving] = useState(false);
  return (
    <>
      <Hint>Say where the events are. The stream is created now, and gets its fields once they have been seen.</Hint>
      <Grid>
        <Text at={["metadata", "name"]} label="Stream's name" mono isRequired />
      </Grid>
      <Where />
      <div>
        <Button variant="primary" isDisabled={!form.sound} onPress={() => setSaving(true)}>
          Create it and look…
        </Button>
      </div>
      <SaveDialog
        kind="EventStream"
        name={form.name}
        yaml={form.text}
        isOpen={isSaving}
        onOpenChange={setSaving}
        onSaved={() => void navigate(path(`describe/stream/${encodeURIComponent(form.name)}`))}
      />
    </>
  );
}
