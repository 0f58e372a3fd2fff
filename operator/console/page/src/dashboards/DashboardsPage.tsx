import { LayoutDashboard } from "lucide-react";
import { lazy, Suspense } from "react";
import { useParams, useSearchParams } from "react-router";
import { useNamespace, usePath } from "../api";
import { getIn, textOf } from "../manifest/value";
import { Card, Empty, HealthBadge, Link, LinkButton, Loaded, Loading, Page, PageHeader, Prose } from "../ui";
import styles from "./dashboards.module.css";
import { KINDS } from "./kinds";
import { copiesOf, titleOf, useSinks, type DeclaredSink } from "./sinks";

/** The list does without the chart library. */
const Dashboard = lazy(async () => ({ default: (await import("./Dashboard")).Dashboard }));

export default function DashboardsPage() {
  const [namespace, path, { name }] = [useNamespace(), usePath(), useParams()];
  const step = useSearchParams()[0].get("step");
  const { query, sinks: declared } = useSinks("dashboard");
  const sinks = declared.flatMap((it) => [it, ...copiesOf(it)]);
  const sink = sinks.find((it) => it.pipeline === name && it.step === (step ?? it.step));
  if (sink) {
    return (
      <Suspense fallback={<Loading />}>
        <Dashboard key={JSON.stringify([namespace, sink.pipeline, sink.step])} sink={sink} />
      </Suspense>
    );
  }
  const back = { href: path("dashboards"), label: "Dashboards" };
  const how = (
    <Card>
      <Empty
        icon={LayoutDashboard}
        title={name ? "There is no such dashboard" : "No dashboards yet"}
        action={<LinkButton href={path("pipelines")}>Go to the pipelines</LinkButton>}
      >
        End a pipeline in a <b>Dashboard</b> step. It needs no settings: charts are proposed from the fields, their
        units and their ranges.
      </Empty>
    </Card>
  );
  const cards = (
    <ul className={styles.list}>
      {sinks.map((it) => (
        <Entry key={JSON.stringify([it.pipeline, it.step])} sink={it} />
      ))}
    </ul>
  );
  return (
    <Page>
      {name ? (
        <PageHeader title={name} back={back} />
      ) : (
        <PageHeader title="Dashboards" description="Live charts of the pipelines that end in a Dashboard step." />
      )}
      <Loaded query={query}>{() => (name || !sinks.length ? how : cards)}</Loaded>
    </Page>
  );
}

function Entry({ sink }: { sink: DeclaredSink }) {
  const path = usePath();
  const types = [getIn(sink.parameters, ["widgets"]) ?? []].flat().map((it) => textOf(getIn(it, ["type"])));
  const kinds = Object.entries(KINDS).filter(([type]) => types.includes(type));
  const query = new URLSearchParams({ step: sink.step });
  return (
    <li>
      <div className={styles.entryHead}>
        <h2>
          <Link href={path(`dashboards/${encodeURIComponent(sink.pipeline)}?${query}`)}>{titleOf(sink)}</Link>
        </h2>
        {!sink.resource.file && <HealthBadge resource={sink.resource} />}
      </div>
      <p className="muted">
        {sink.description ?? <Prose>{`The step \`${sink.step}\` of the pipeline \`${sink.pipeline}\``}</Prose>}
      </p>
      <p className={styles.kinds}>
        {kinds.map(([type, { label, icon: Icon }]) => (
          <span key={type}>
            <Icon size={14} /> {label}
          </span>
        ))}
        {!kinds.length && (
          <span>
            <LayoutDashboard size={14} /> Widgets proposed from the fields
          </span>
        )}
      </p>
    </li>
  );
}
