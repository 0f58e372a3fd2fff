import { Plus, Target, Workflow } from "lucide-react";

import { usePath, useResources, type Resource } from "../api";
import { Empty, LinkButton, Menu, Page, PageHeader } from "../ui";
import { useActions } from "./actions";
import { useIsFolder } from "./api";
import { Findings } from "./Findings";
import { pageOf, StreamLinks } from "./links";
import { NOTHING_RUNS, Outdated, Readable } from "./notes";
import { Overview } from "./Overview";
import { exportsOf, stepsOf, titlesOf } from "./spec";
import { useStandings } from "./useStandings";

export default function PipelinesPage() {
  const [path, isFolder] = [usePath(), useIsFolder()];
  const pipelines = useResources("Pipeline");
  const { standingOf, elsewhere } = useStandings("Pipeline");
  const actions = useActions("Pipeline");

  function entryOf(resource: Resource) {
    const { name, manifest, managedBy, queried } = resource;
    const reads = [...new Set([...(queried?.read ?? []), ...stepsOf(manifest).flatMap(({ stream }) => stream ?? [])])];
    const writes = [...(queried?.exported ?? []), ...exportsOf(manifest)];
    const words = [...reads, ...writes, managedBy?.tool, ...stepsOf(manifest).flatMap((it) => [it.name, it.element])];
    const href = path(pageOf("pipelines", name));
    return { name, href, ...titlesOf(manifest), standing: standingOf(resource), words, reads, writes, resource };
  }
  const create = (label: string) => (
    <LinkButton variant="primary" icon={Plus} href={path("new")}>
      {label}
    </LinkButton>
  );
  const empty = (
    <Empty icon={Workflow} title="No pipelines yet" action={create("Draw the first")}>
      A pipeline reads streams of events, works on them, and shows or sends the results.
    </Empty>
  );

  return (
    <Page>
      <PageHeader
        title="Pipelines"
        description={isFolder ? NOTHING_RUNS : "What runs on your streams, and how it is doing."}
        actions={
          <>
            <LinkButton icon={Target} href={path("new/goal")}>
              Start from a goal
            </LinkButton>
            {create("New pipeline")}
          </>
        }
      />
      <Findings diagnostics={elsewhere} />
      <Readable query={pipelines}>
        {(all) => (
          <>
            <Outdated query={pipelines} />
            {actions.missingRole}
            <Overview
              noun="pipelines"
              entries={all.map(entryOf)}
              empty={empty}
              columns={[
                { id: "reads", header: "Reads", width: "15%", cell: (it) => <StreamLinks names={it.reads} /> },
                { id: "writes", header: "Saves as", width: "12%", cell: (it) => <StreamLinks names={it.writes} /> },
                {
                  id: "kept",
                  header: isFolder ? "File" : "Managed by",
                  width: "11%",
                  cell: ({ resource }) => (
                    <span className="muted">{resource.file ?? resource.managedBy?.tool ?? "–"}</span>
                  ),
                },
                {
                  id: "Actions",
                  header: "",
                  width: 64,
                  cell: (it) => <Menu size="small" label={`Actions for ${it.name}`} items={actions.of(it.resource)} />,
                },
              ]}
            />
          </>
        )}
      </Readable>
      {actions.dialog}
    </Page>
  );
}
