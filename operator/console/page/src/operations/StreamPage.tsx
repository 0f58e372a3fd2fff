import { Pencil, Plus } from "lucide-react";
import { useState } from "react";
import { useNavigate, useParams } from "react-router";

import { useGet, usePath, useResource, type Resource } from "../api";
import { Button, Card, LinkButton, Menu, Page, PageHeader, Stack } from "../ui";
import { useActions } from "./actions";
import { useIsFolder, type Description } from "./api";
import { Dependents } from "./Dependents";
import { Events } from "./Events";
import { conditionFaults, Findings } from "./Findings";
import { Letters } from "./Letters";
import { NOTHING_RUNS, Outdated, Readable, StandingBadge } from "./notes";
import { titlesOf } from "./spec";
import { isRunning } from "./standing";
import { Facts, FieldsTable } from "./StreamFacts";
import styles from "./StreamPage.module.css";
import { useStandings } from "./useStandings";

export default function StreamPage() {
  const name = useParams().name ?? "";
  return <Stream key={name} name={name} />;
}

function Stream({ name }: { name: string }) {
  const [path, navigate, isFolder] = [usePath(), useNavigate(), useIsFolder()];
  const stored = useResource("EventStream", name, { refetchInterval: 3000 });
  const described = useGet<Description>(`streams/${encodeURIComponent(name)}/description`, { refetchInterval: 10_000 });
  const { standingOf, diagnosticsOf } = useStandings("EventStream");
  const actions = useActions("EventStream", () => void navigate(path("streams")));

  // In a folder, an export has a description and no manifest.
  const resource = stored.error?.isFinal ? undefined : stored.data;
  const { title, description } = titlesOf(resource?.manifest);
  const [edit, ...others] = resource ? actions.of(resource) : [];
  const buttons = (resource ?? described.data) && (
    <>
      <LinkButton icon={Plus} href={path(`new?${new URLSearchParams({ stream: name })}`)}>
        New pipeline on it
      </LinkButton>
      {edit && (
        <LinkButton icon={Pencil} href={edit.href}>
          Edit
        </LinkButton>
      )}
      {edit && <Menu label="More actions" items={others} />}
    </>
  );

  return (
    <Page>
      <PageHeader
        title={title ?? name}
        description={description}
        back={{ href: path("streams"), label: "Streams" }}
        badge={resource && <StandingBadge standing={standingOf(resource)} />}
        actions={buttons}
      />
      {isFolder && <p className="muted">{NOTHING_RUNS}</p>}
      {resource && <Outdated query={stored} />}
      {resource && (
        <Findings
          faults={[...conditionFaults(resource.status), ...(resource.status?.faults ?? [])]}
          diagnostics={diagnosticsOf(resource)}
        />
      )}
      <Readable query={described}>
        {(it) => (
          <div className={styles.columns}>
            <Stack>
              <Card title="Fields" flush>
                <FieldsTable {...it} />
              </Card>
              {resource && isRunning(resource) && <Feeder resource={resource} description={it} />}
            </Stack>
            <Stack>
              <Card title="About">
                <Facts {...it} />
              </Card>
              <Card
                title="Pipelines that depend on it"
                description={!isFolder && !it.spec.adapter && "Its events show in a pipeline that runs."}
              >
                <Dependents stream={name} />
              </Card>
              {edit && actions.missingRole}
            </Stack>
          </div>
        )}
      </Readable>
      {actions.dialog}
    </Page>
  );
}

/** What the stream's own pod shows. */
function Feeder({ resource: { name }, description: { spec } }: { resource: Resource; description: Description }) {
  const [wantsLetters, setWantsLetters] = useState(false);
  const running = { kind: "EventStream", name } as const;
  return (
    <>
      {spec.adapter && <Events title="Events" running={running} step="adapter" fields={spec.fields} />}
      {wantsLetters ? (
        <Letters running={running} />
      ) : (
        <p>
          <Button onPress={() => setWantsLetters(true)}>Show the messages that never reached it</Button>
        </p>
      )}
    </>
  );
}
