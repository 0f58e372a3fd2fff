import { Plus, Waves } from "lucide-react";

import { usePath, useResources, type Resource } from "../api";
import { Empty, LinkButton, Menu, Page, PageHeader, Prose } from "../ui";
import { useActions } from "./actions";
import { useIsFolder } from "./api";
import { Findings } from "./Findings";
import { pageOf } from "./links";
import { NOTHING_RUNS, Outdated, Readable } from "./notes";
import { Overview } from "./Overview";
import { fieldNamesOf, sourceOf, textIn, titlesOf } from "./spec";
import { useExports } from "./useExports";
import { useStandings } from "./useStandings";

export default function StreamsPage() {
  const [path, isFolder] = [usePath(), useIsFolder()];
  const [streams, exports] = [useResources("EventStream"), useExports()];
  const { standingOf, elsewhere } = useStandings("EventStream");
  const actions = useActions("EventStream");

  function entryOf(resource: Resource) {
    const { name, manifest } = resource;
    const [source, fields] = [sourceOf(manifest), fieldNamesOf(manifest)];
    const [href, words] = [path(pageOf("streams", name)), [source, ...fields]];
    return { name, href, ...titlesOf(manifest), standing: standingOf(resource), words, source, resource };
  }
  const create = (label: string) => (
    <LinkButton variant="primary" icon={Plus} href={path("describe/stream")}>
      {label}
    </LinkButton>
  );
  const empty = (
    <Empty icon={Waves} title="No streams yet" action={create("Describe the first")}>
      A stream says what a sensor sends: its fields, what they mean, their units, and how often they come.
    </Empty>
  );

  return (
    <Page>
      <PageHeader
        title="Streams"
        description={
          isFolder ? NOTHING_RUNS : "What your sensors and systems send, and whether it arrives as described."
        }
        actions={create("Describe a stream")}
      />
      <Findings diagnostics={elsewhere} />
      <Readable query={streams}>
        {(all) => (
          <>
            <Outdated query={streams} />
            {actions.missingRole}
            <Overview
              noun="streams"
              entries={[...all, ...exports.filter(({ name }) => !all.some((it) => it.name === name))].map(entryOf)}
              empty={empty}
              columns={[
                { id: "source", header: "Comes from", width: "24%", cell: (it) => <Prose>{it.source ?? "–"}</Prose> },
                {
                  id: "rate",
                  header: "Declared rate",
                  width: "11%",
                  cell: ({ resource }) =>
                    textIn(resource.manifest, "spec", "quality", "frequency") ?? <span className="muted">–</span>,
                },
                {
                  id: "Actions",
                  header: "",
                  width: 64,
                  cell({ name, resource }) {
                    const items = actions.of(resource);
                    return items.length > 0 && <Menu size="small" label={`Actions for ${name}`} items={items} />;
                  },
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
