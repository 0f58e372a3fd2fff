import { CloudDownload, Pencil, Plus, SearchX } from "lucide-react";
import { useState } from "react";
import { Header, ListBox, ListBoxItem, ListBoxSection } from "react-aria-components";
import { useSearchParams } from "react-router";

import { usePath } from "../api";
import { useCatalog, type CatalogElement } from "../editor/planning";
import { agentKind, KINDS, Pictogram } from "../graph";
import { getIn, textOf } from "../manifest";
import { Badge, Button, Card, Empty, LinkButton, Loaded, Page, PageHeader, Row, SearchField, Stack } from "../ui";
import styles from "./element/element.module.css";
import { ImportDialog } from "./element/ImportDialog";
import { Summary } from "./element/Summary";

const GROUPS = Object.entries({ own: "Your own", ...KINDS, input: "Adapters for streams" }).sort(
  ([a], [b]) => Number(a === "input") - Number(b === "input"),
);

const titleOf = ({ name, spec }: CatalogElement) => spec.title ?? name;

export default function ElementsPage() {
  const path = usePath();
  const catalog = useCatalog();
  const [isImporting, setImporting] = useState(false);
  const actions = (
    <>
      <Button icon={CloudDownload} onPress={() => setImporting(true)}>
        Import…
      </Button>
      <LinkButton variant="primary" icon={Plus} href={path("describe/element")}>
        Describe an element
      </LinkButton>
    </>
  );
  return (
    <Page>
      <PageHeader title="Elements" description="What the steps of a pipeline can do." actions={actions} />
      <Loaded query={catalog}>{({ elements, adapters }) => <Browser all={[...elements, ...adapters]} />}</Loaded>
      {isImporting && <ImportDialog onClose={() => setImporting(false)} />}
    </Page>
  );
}

function Browser({ all }: { all: CatalogElement[] }) {
  const [params, setParams] = useSearchParams();
  const [search, setSearch] = useState("");
  const words = search.toLowerCase().split(/\s+/);
  const found = all.filter(({ name, spec }) => {
    const text = `${name} ${spec.title ?? ""} ${spec.description ?? ""}`.toLowerCase();
    return words.every((word) => text.includes(word));
  });
  const groups = GROUPS.map(([id, label]) => ({
    id,
    label,
    elements: found.filter(({ own, spec }) => (own ? "own" : agentKind(spec)) === id),
  })).filter(({ elements }) => elements.length > 0);
  const chosen = found.find(({ name }) => name === params.get("element")) ?? groups[0]?.elements[0];
  return (
    <div className={styles.browser}>
      <Stack gap={2} className={styles.index}>
        <SearchField label="Search the elements" value={search} onChange={setSearch} />
        {chosen && (
          <ListBox
            aria-label="Elements"
            className={styles.list}
            selectionMode="single"
            selectionBehavior="replace"
            disallowEmptySelection
            selectedKeys={[chosen.name]}
            onSelectionChange={([name]) => setParams({ element: String(name) }, { replace: true })}
          >
            {groups.map(({ id, label, elements }) => (
              <ListBoxSection key={id}>
                <Header>{label}</Header>
                {elements.map((element) => (
                  <ListBoxItem key={element.name} id={element.name} textValue={titleOf(element)}>
                    <Pictogram kind={agentKind(element.spec)} small /> {titleOf(element)}
                  </ListBoxItem>
                ))}
              </ListBoxSection>
            ))}
          </ListBox>
        )}
      </Stack>
      {chosen ? (
        <Details element={chosen} />
      ) : (
        <Empty icon={SearchX} title="No element matches">
          Try another word. If none does what you need, describe one of your own, or import one.
        </Empty>
      )}
    </div>
  );
}

function Details({ element }: { element: CatalogElement }) {
  const { name, own, spec } = element;
  const path = usePath();
  const host = textOf(getIn(spec, ["remote", "url"]));
  const title = (
    <Row>
      <Pictogram kind={agentKind(spec)} /> {titleOf(element)}
    </Row>
  );
  const edit = own && (
    <LinkButton icon={Pencil} href={path(`describe/element/${encodeURIComponent(name)}`)}>
      Edit
    </LinkButton>
  );
  return (
    <Card title={title} actions={edit}>
      <Stack gap={4}>
        <Row wrap>
          <code>{name}</code>
          {spec.state && <Badge tone="info">Remembers earlier events</Badge>}
          {host && <Badge tone="warning">Runs at {host}</Badge>}
          {own && spec.image && <Badge tone="neutral">Image {spec.image}</Badge>}
        </Row>
        <Summary spec={spec} />
      </Stack>
    </Card>
  );
}
