import { FlaskConical, RotateCw } from "lucide-react";
import { useState } from "react";

import { parseJson } from "../../api";
import { Button, counted, Empty, EventsTable, formatNumber, Loading, ProblemNote, Prose, Table, Tabs } from "../../ui";
import { useDebounced } from "../../ui/useDebounced";
import { usePreview, type Draft, type PreviewFlow, type PreviewView } from "../planning";
import styles from "./Preview.module.css";
import { SampleDialog } from "./SampleDialog";
import { useSamples } from "./samples";

const eventOf = (json: string) => parseJson(json) as Record<string, unknown>;

function titleOf({ side, name }: PreviewFlow) {
  if (side === "input") return `From ${name}`;
  return name === "out" ? "Output" : `Output ${name}`;
}

function Events({ flow }: { flow: PreviewFlow }) {
  const empty = flow.side === "input" ? "No event reaches the step." : "None of these events comes out here.";
  return (
    <>
      <EventsTable label={titleOf(flow)} events={flow.events.map(eventOf)} fields={flow.fields} empty={empty} />
      {flow.count > flow.events.length && <p className={styles.more}>The first {flow.events.length} are shown.</p>}
    </>
  );
}

function Letters({ letters }: { letters: PreviewView["deadLetters"] }) {
  const shown = (original: unknown) => (typeof original === "string" ? original : JSON.stringify(original ?? ""));
  return (
    <Table
      dense
      label="Dead letters"
      rows={letters}
      rowKey={(_, index) => index}
      columns={[
        { id: "step", header: "Step", cell: (it) => it.step },
        { id: "why", header: "Why it was set aside", cell: (it) => <Prose>{it.message}</Prose> },
        {
          id: "event",
          header: "Event",
          cell: (it) => <span className="mono">{shown(it.original).slice(0, 300)}</span>,
        },
      ]}
    />
  );
}

function Flows({ view: { flows, deadLetters, deadLetterCount } }: { view: PreviewView }) {
  const [chosen, choose] = useState<string>();
  const tab = (id: string, count: number, content: React.ReactNode) => {
    const label = (
      <>
        {id} <span className="muted">{formatNumber(count)}</span>
      </>
    );
    return { id, label, content };
  };
  const distinct = flows.filter((flow, at) => flows.findIndex((other) => titleOf(other) === titleOf(flow)) === at);
  const tabs = distinct.map((flow) => tab(titleOf(flow), flow.count, <Events flow={flow} />));
  const usual = tabs[Math.max(0, distinct.findIndex((flow) => flow.side === "output"))]; // prettier-ignore
  if (deadLetterCount) tabs.push(tab("Dead letters", deadLetterCount, <Letters letters={deadLetters} />));
  const value = (tabs.find((it) => it.id === chosen) ?? usual)?.id;
  // The tabs also report a choice when the one that they show goes away.
  const onChange = (id: string) => id !== value && choose(id);
  return <Tabs className={styles.flows} label="Events of the step" tabs={tabs} value={value} onChange={onChange} />;
}

/** What goes into a step and what comes out, on recent or sample events. */
export function Preview({ draft, step }: { draft: Draft; step: string }) {
  const [streams, setStreams] = useState<string[]>([]);
  const [giving, setGiving] = useState<string>();
  const { samples, give, about } = useSamples(streams);
  const asked = usePreview({ ...draft, yaml: useDebounced(draft.yaml, 400) }, step, samples);
  const view = asked.data;
  const named = view?.sources.map((source) => source.stream) ?? streams;
  if (named.join() !== streams.join()) setStreams(named);

  if (!view && !asked.error) return <Loading label="Trying the step…" />;
  // After a failure, another sample may be the cure.
  const sources: PreviewView["sources"] = view?.sources ?? streams.map((stream) => ({ stream, events: 0 }));
  const hasEvents = sources.some((source) => source.events > 0);
  const isWaiting = streams.some((stream) => about(stream).recent?.isFetching) || asked.isPlaceholderData;
  return (
    <div className={styles.preview} data-preview={step} aria-busy={asked.isFetching}>
      {sources.map(({ stream, origin, events, problem }) => {
        const { isGiven, recent } = about(stream);
        const isRecent = !isGiven && stream in samples;
        const trouble = problem ?? (isGiven ? undefined : recent?.error?.message);
        const found = isRecent ? counted(events, "recent event") : `${counted(events, "event")} from ${origin}`;
        return (
          <div key={stream} className={styles.source}>
            <span>
              <strong>{stream}</strong> <span className="muted">{origin ? found : view && "has no events to try"}</span>
              {recent?.isFetching && <span className="muted"> · fetching recent events…</span>}
            </span>
            {trouble && (
              <span className={styles.trouble}>
                <Prose>{trouble}</Prose>
              </span>
            )}
            <span className={styles.actions}>
              {recent && !isGiven && (
                <Button variant="quiet" size="small" icon={RotateCw} onPress={() => void recent.refetch()}>
                  Fetch anew
                </Button>
              )}
              <Button
                variant="quiet"
                size="small"
                onPress={() => (isGiven ? give(stream, undefined) : setGiving(stream))}
              >
                {isGiven ? "Forget my sample" : "Give a sample…"}
              </Button>
            </span>
          </div>
        );
      })}
      <ProblemNote problem={asked.error} onRetry={asked.refetch} />
      {view?.note && hasEvents && (
        <p className={styles.note}>
          <Prose>{view.note}</Prose>
        </p>
      )}
      {view && hasEvents && <Flows view={view} />}
      {view && !hasEvents && isWaiting && <Loading label="Looking for events…" />}
      {view && !hasEvents && !isWaiting && (
        <Empty icon={FlaskConical} title="Nothing to show yet">
          <Prose>{view.sources.length ? "Give a sample to see what this step does with it." : (view.note ?? "")}</Prose>
        </Empty>
      )}
      {giving !== undefined && (
        <SampleDialog
          stream={giving}
          onClose={(sample) => {
            if (sample) give(giving, sample);
            setGiving(undefined);
          }}
        />
      )}
    </div>
  );
}
