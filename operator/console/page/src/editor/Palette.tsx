import { memo, useLayoutEffect, useMemo, useRef, useState, type KeyboardEvent, type Ref, type RefObject } from "react";
import { Header, ListBox, ListBoxItem, ListBoxSection, Text } from "react-aria-components";

import { usePath } from "../api";
import { Pictogram } from "../graph";
import { spellSource } from "../graph/wiring";
import { Link, Prose, SearchField, Select } from "../ui";
import type { Entry } from "./edits";
import styles from "./Palette.module.css";
import { useNextSteps } from "./planning";
import { shelvesOf, type Shelf } from "./shelves";
import type { Connecting } from "./useConnecting";
import type { Editor } from "./useEditor";

interface Props {
  editor: Editor;
  connecting: Connecting;
  searchRef: Ref<HTMLInputElement>;
}

interface Actions {
  add: (entry: Entry) => void;
  carry: (entry: Entry) => void;
  letGo: (isDropped: boolean) => void;
}

export function Palette({ editor, connecting, searchRef }: Props) {
  const { catalog, name, step, link, isEditable } = editor;
  const { anchor } = connecting;
  const path = usePath();
  const list = useRef<HTMLDivElement>(null);
  const [query, setQuery] = useState("");
  const from = anchor && spellSource(anchor);
  const { data } = useNextSteps(editor.draft, from);
  // Through an edit, the list stays as it is until the new answer is there.
  const [last, setLast] = useState({ from, data });
  if (data && data !== last.data) setLast({ from, data });
  const next = data ?? (from === last.from ? last.data : undefined);
  const { shelves, more } = useMemo(() => {
    const streams = catalog.streams.filter(({ exportedBy }) => exportedBy !== name);
    return shelvesOf({ ...catalog, streams }, query, next);
  }, [catalog, name, query, next]);

  function add(entry: Entry) {
    connecting.add(entry);
    setQuery("");
  }
  const actions = useRef<Actions>(null);
  useLayoutEffect(() => {
    actions.current = {
      add,
      carry: connecting.carry,
      letGo(isDropped) {
        connecting.letGo();
        if (isDropped) setQuery("");
      },
    };
  });
  useLayoutEffect(() => void list.current?.scrollTo(0, 0), [from, query]);

  function onKeyDown(event: KeyboardEvent & { continuePropagation: () => void }) {
    if (event.key !== "ArrowDown") return event.continuePropagation();
    event.preventDefault();
    list.current?.querySelector<HTMLElement>("[role=option]")?.focus();
  }

  const best = query ? shelves[0]?.items[0] : undefined;
  return (
    <section className={styles.palette} aria-label="Palette" inert={!isEditable}>
      <div className={styles.top}>
        <SearchField
          label="Find a stream or step"
          inputRef={searchRef}
          value={query}
          onChange={setQuery}
          onSubmit={() => best && add(best.entry)}
          onKeyDown={onKeyDown}
        />
        <div className={styles.where}>
          {anchor ? (
            <span>
              {link ? "Adds on the link from" : "Adds after"} <strong>{anchor.step}</strong>
            </span>
          ) : (
            "Drag to the canvas, or click"
          )}
          {step && step.name === anchor?.step && step.outputs.length > 1 && (
            <Select
              label="Output"
              hideLabel
              options={step.outputs.map((port) => ({ id: port, label: port }))}
              value={anchor.port}
              onChange={(port) => editor.select({ step: step.name, port })}
            />
          )}
        </div>
      </div>
      {catalog.streams.length === 0 && (
        <p className={styles.remark}>
          There are no streams yet. <Link href={path("describe/stream")}>Describe one</Link> first.
        </p>
      )}
      <Shelves ref={list} shelves={shelves} actions={actions} />
      <p className={styles.remark} role="status">
        {shelves.length === 0 ? "Nothing matches. Try another word." : more > 0 && `Search to find ${more} more.`}
      </p>
    </section>
  );
}

interface ShelvesProps {
  shelves: Shelf[];
  actions: RefObject<Actions | null>;
  ref: Ref<HTMLDivElement>;
}

/** The list is costly, so it is drawn only when its items change. */
const Shelves = memo(function Shelves({ shelves, actions, ref }: ShelvesProps) {
  if (shelves.length === 0) return null;
  return (
    <ListBox ref={ref} aria-label="Streams and steps" className={styles.list}>
      {shelves.map(({ title, items }) => (
        <ListBoxSection key={title} id={title}>
          <Header className={styles.heading}>{title}</Header>
          {items.map(({ id, entry, kind, title, detail, fits }) => (
            <ListBoxItem
              key={id}
              id={id}
              textValue={title}
              className={styles.option}
              onAction={() => actions.current?.add(entry)}
            >
              <div
                className={styles.item}
                data-fits={fits}
                title={detail.replaceAll("`", "")}
                draggable
                onDragStart={(event) => {
                  event.dataTransfer.setData("application/x-penstock-step", id);
                  event.dataTransfer.effectAllowed = "copy";
                  actions.current?.carry(entry);
                }}
                onDragEnd={(event) => actions.current?.letGo(event.dataTransfer.dropEffect !== "none")}
              >
                <Pictogram kind={kind} small />
                <Text slot="label">{title}</Text>
                <Text slot="description">
                  {!fits && "Does not fit. "}
                  <Prose>{detail}</Prose>
                </Text>
              </div>
            </ListBoxItem>
          ))}
        </ListBoxSection>
      ))}
    </ListBox>
  );
});
