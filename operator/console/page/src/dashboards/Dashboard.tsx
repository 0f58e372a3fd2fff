import { ChartLine, CirclePause, FlaskConical, Hourglass, LayoutGrid, Pause, Play, Radio } from "lucide-react";
import { SearchX, Unplug, Workflow } from "lucide-react";
import { useState } from "react";
import { healthOf, useApi, usePath, useRights } from "../api";
import type { Live } from "../api/live";
import { Badge, Button, Card, Empty, HealthBadge, LinkButton, Loading, Note, Page, PageHeader } from "../ui";
import { ProblemNote, Prose, Segmented } from "../ui";
import { Board, type Snapshot } from "./board";
import { ChooseWidgets } from "./ChooseWidgets";
import styles from "./dashboards.module.css";
import type { Heading } from "./heading";
import { ALL, Members, picked } from "./Members";
import { labelOf, reach } from "./scene";
import { declaredStep, titleOf, type DeclaredSink } from "./sinks";
import { useModel } from "./useModel";
import { WidgetCard } from "./widgets/WidgetCard";

const SPANS = { "1 min": 60e3, "5 min": 300e3, "1 h": 3600e3, "1 day": 86400e3, All: Infinity };
type Span = keyof typeof SPANS;

export function Dashboard({ sink }: { sink: DeclaredSink }) {
  const [api, path, rights] = [useApi(), usePath(), useRights()];
  const [isPaused, setPaused] = useState(false);
  const [isChoosing, setChoosing] = useState(false);
  const url = api(`dashboards/${encodeURIComponent(sink.pipeline)}/${encodeURIComponent(sink.step)}`);
  const { snapshot, live } = useModel(url, () => new Board(), isPaused);
  const { heading, members, trouble, trial } = snapshot;
  const health = healthOf(sink.resource);
  const failure = live.state === "failed" ? live.problem : trouble && "failed" in trouble && trouble.failed;
  const pipeline = path(`pipelines/${encodeURIComponent(sink.pipeline)}`);
  const actions = (
    <>
      {members.length > 0 && trial?.simulated !== false && (
        <Button icon={isPaused ? Play : Pause} onPress={() => setPaused(!isPaused)}>
          {isPaused ? "Go on" : "Pause"}
        </Button>
      )}
      {heading && rights.write.Pipeline && sink.step === declaredStep(sink) && (
        <Button icon={LayoutGrid} onPress={() => setChoosing(true)}>
          Choose widgets
        </Button>
      )}
      <LinkButton icon={Workflow} href={`${pipeline}?${new URLSearchParams({ step: declaredStep(sink) })}`}>
        Pipeline
      </LinkButton>
    </>
  );
  const badges = (
    <>
      {!failure && <Connection snapshot={snapshot} live={live} isPaused={isPaused} />}
      {["warning", "bad"].includes(health.tone) && <HealthBadge resource={sink.resource} />}
    </>
  );
  const origins = trial && [
    ...trial.samples.map((it) => `\`${it}\``),
    ...(trial.simulated ? ["simulated events"] : []),
  ];

  return (
    <Page>
      <PageHeader
        title={titleOf(sink)}
        back={{ href: path("dashboards"), label: "Dashboards" }}
        description={sink.description ?? (origins && <Prose>{`A trial run on ${origins.join(" and ")}.`}</Prose>)}
        badge={badges}
        actions={actions}
      />
      <ProblemNote problem={failure} />
      {heading && snapshot.isCrowded && (
        <Note tone="warning" title="Some members are left out">
          {`This dashboard has room for ${heading.members} in each task. Raise \`members\` on its step, or filter before it.`}
        </Note>
      )}
      {heading && members.length > 0 ? (
        <Widgets heading={heading} snapshot={snapshot} />
      ) : failure ? null : trouble && !("failed" in trouble) ? (
        <Card>
          <Empty
            icon={Unplug}
            title={"stopped" in trouble ? "The pipeline is not running" : "The pipeline does not answer yet"}
          >
            <Prose>{health.message ?? "Its charts are back, with their history, as soon as it runs."}</Prose>
          </Empty>
        </Card>
      ) : snapshot.isComplete ? (
        <Card>
          <Empty icon={ChartLine} title="No event has come this far yet">
            The charts appear with the first one. The pipeline's page shows how far events get.
          </Empty>
        </Card>
      ) : (
        <Loading label="Fetching the history…" />
      )}
      {isChoosing && heading && <ChooseWidgets sink={sink} heading={heading} onClose={() => setChoosing(false)} />}
    </Page>
  );
}

function Connection({ snapshot, live, isPaused }: { snapshot: Snapshot; live: Live; isPaused: boolean }) {
  const { trouble, trial, heading } = snapshot;
  const [tone, icon, label] = isPaused
    ? (["neutral", CirclePause, "Paused"] as const)
    : trouble && "stopped" in trouble
      ? (["neutral", Unplug, "Not running"] as const)
      : live.state !== "open" || trouble || !heading
        ? ([heading ? "warning" : "neutral", Hourglass, "Connecting"] as const)
        : trial
          ? (["info", FlaskConical, "Trial run"] as const)
          : (["good", Radio, "Live"] as const);
  return (
    <span role="status">
      <Badge tone={tone} icon={icon} title={trouble && "interrupted" in trouble ? trouble.interrupted : undefined}>
        {label}
      </Badge>
    </span>
  );
}

function Widgets({ heading, snapshot }: { heading: Heading; snapshot: Snapshot }) {
  const [pick, setPick] = useState(ALL);
  const [span, setSpan] = useState<Span>("All");
  const members = picked(snapshot.members, pick);
  const [first, to] = reach(members.length ? members : snapshot.members);
  const scene = {
    heading,
    members,
    from: Math.max(Math.min(first, to - 10e3), to - SPANS[span]),
    to,
    now: snapshot.now,
  };
  const spans = (Object.keys(SPANS) as Span[]).filter((id) => {
    return id === "All" || id === span || (SPANS[id] < to - first && SPANS[id] > (to - first) / 200);
  });
  return (
    <>
      <div className={styles.toolbar}>
        {heading.key.length > 0 && (
          <Members
            label={heading.key.map(labelOf).join(" / ")}
            members={snapshot.members}
            shown={members}
            pick={pick}
            onChange={setPick}
          />
        )}
        {spans.length > 1 && (
          <Segmented
            label="Time shown"
            options={spans.map((id) => ({ id, label: id }))}
            value={span}
            onChange={setSpan}
          />
        )}
      </div>
      {members.length ? (
        <div className={styles.widgets}>
          {heading.widgets.map((widget, place) => (
            <WidgetCard key={`${place} ${widget.type}`} widget={widget} scene={scene} />
          ))}
        </div>
      ) : (
        <Empty icon={SearchX} title="No member has that name" />
      )}
    </>
  );
}
