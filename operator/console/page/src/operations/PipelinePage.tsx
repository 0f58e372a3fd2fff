import { ChartLine, Pencil } from "lucide-react";
import { useNavigate, useParams, useSearchParams } from "react-router";

import { usePath, useResource } from "../api";
import { Button, LinkButton, Menu, Page, PageHeader, Tabs } from "../ui";
import { useActions } from "./actions";
import { useIsFolder } from "./api";
import { Letters } from "./Letters";
import { LiveView } from "./LiveView";
import { Outdated, Readable, StandingBadge } from "./notes";
import styles from "./PipelinePage.module.css";
import { stepsOf, titlesOf } from "./spec";
import { useStandings } from "./useStandings";

export default function PipelinePage() {
  const name = useParams().name ?? "";
  return <Pipeline key={name} name={name} />;
}

function Pipeline({ name }: { name: string }) {
  const [path, navigate, isFolder] = [usePath(), useNavigate(), useIsFolder()];
  const [params, setParams] = useSearchParams();
  const stored = useResource("Pipeline", name, { refetchInterval: 2000 });
  const { standingOf, diagnosticsOf } = useStandings("Pipeline");
  const actions = useActions("Pipeline", () => void navigate(path("pipelines")));
  const back = { href: path("pipelines"), label: "Pipelines" };

  const resource = stored.error?.isFinal ? undefined : stored.data;
  if (!resource) {
    return (
      <Page>
        <PageHeader title={name} back={back} />
        <Readable query={stored}>{() => null}</Readable>
      </Page>
    );
  }

  const { title, description } = titlesOf(resource.manifest);
  const items = actions.of(resource);
  const [toggle, edit] = ["switch", "edit"].map((id) => items.find((it) => it.id === id));
  const buttons = (
    <>
      {stepsOf(resource.manifest).some(({ element }) => element === "dashboard") && (
        <LinkButton icon={ChartLine} href={path(`dashboards/${encodeURIComponent(name)}`)}>
          Dashboard
        </LinkButton>
      )}
      {toggle && (
        <Button icon={toggle.icon} isDisabled={toggle.isDisabled} onPress={toggle.onAction}>
          {toggle.label}
        </Button>
      )}
      <LinkButton icon={Pencil} href={edit?.href}>
        Edit
      </LinkButton>
      <Menu label="More actions" items={items.filter((it) => it !== toggle && it !== edit)} />
    </>
  );
  const live = (
    <LiveView resource={resource} diagnostics={diagnosticsOf(resource)} missingRole={actions.missingRole}>
      <Outdated query={stored} />
    </LiveView>
  );
  const letters = (
    <div className={styles.letters}>
      <Letters running={{ kind: "Pipeline", name }} step={params.get("step") ?? undefined} />
    </div>
  );

  return (
    <Page fill>
      <PageHeader
        title={title ?? name}
        description={description}
        back={back}
        badge={<StandingBadge standing={standingOf(resource)} />}
        actions={buttons}
      />
      {isFolder ? (
        live
      ) : (
        <Tabs
          label="Views of the pipeline"
          className={styles.tabs}
          value={params.get("tab") === "letters" ? "letters" : "live"}
          onChange={(tab) => setParams(tab === "live" ? {} : { tab }, { replace: true })}
          tabs={[
            { id: "live", label: "Live", content: live },
            { id: "letters", label: "Dead letters", content: letters },
          ]}
        />
      )}
      {actions.dialog}
    </Page>
  );
}
