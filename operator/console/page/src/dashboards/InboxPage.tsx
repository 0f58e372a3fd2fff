import { Bell, Check, CheckCheck, CircleAlert, Info, Mail, TriangleAlert } from "lucide-react";
import { useEffect, useMemo, useState } from "react";
import { useApi, useNamespace, usePath } from "../api";
import { Badge, Button, Card, counted, Empty, formatTime, IconButton, Link, LinkButton, Loaded } from "../ui";
import { Loading, Note, Page, PageHeader, ProblemNote, Row, SearchField, Segmented, Switch } from "../ui";
import { Inbox, sourceOf, type Message, type Severity, type Source } from "./inbox";
import styles from "./InboxPage.module.css";
import { declaredStep, useSinks } from "./sinks";
import { openInbox, useMarks } from "./unread";
import { useModel } from "./useModel";

const SEVERITIES = {
  critical: { label: "Critical", tone: "bad", icon: CircleAlert },
  warning: { label: "Warning", tone: "warning", icon: TriangleAlert },
  info: { label: "Info", tone: "info", icon: Info },
} as const;
const FILTERS = [
  { id: "all", label: "All" } as const,
  ...Object.entries(SEVERITIES).map(([id, { label }]) => ({ id: id as Severity, label })),
];
const AT_A_TIME = 50;

export default function InboxPage() {
  return <Messages key={useNamespace()} />;
}

function Messages() {
  const [api, path] = [useApi(), usePath()];
  const { query, sinks } = useSinks("notification");
  const { snapshot, live } = useModel(api("inbox/live"), () => new Inbox());
  const { isRead, mark } = useMarks();
  const [severity, setSeverity] = useState<Severity | "all">("all");
  const [onlyUnread, setOnlyUnread] = useState(false);
  const [search, setSearch] = useState("");
  const [most, setMost] = useState(AT_A_TIME);

  // A step that was removed while the page was open takes its messages along.
  const names = sinks.map(sourceOf).join(" ");
  const { sources, messages } = useMemo(() => {
    const declared = new Set(names.split(" "));
    const isDeclared = (it: Source | Message) => declared.has(sourceOf({ ...it, step: declaredStep(it) }));
    return { sources: snapshot.sources.filter(isDeclared), messages: snapshot.messages.filter(isDeclared) };
  }, [snapshot, names]);
  const isLoaded = sources.length >= sinks.length && sources.every((it) => it.isComplete || it.trouble);
  useEffect(() => {
    if (isLoaded && query.data) openInbox.set(messages);
  }, [messages, isLoaded, query.data]);
  useEffect(() => () => openInbox.set(undefined), []);

  const words = search.trim().toLowerCase();
  const shown = messages.filter(
    (it) =>
      [it.severity, "all"].includes(severity) &&
      !(onlyUnread && isRead(it)) &&
      (!words || [it.title, it.text, it.pipeline].some((text) => text.toLowerCase().includes(words))),
  );
  const unread = messages.filter((it) => !isRead(it)).length;
  const isFiltered = shown.length < messages.length;
  const dropped = sources.reduce((sum, it) => sum + it.dropped, 0);

  const list = () => {
    if (!sinks.length) {
      const action = <LinkButton href={path("pipelines")}>Go to the pipelines</LinkButton>;
      return (
        <Empty icon={Bell} title="No pipeline sends notifications yet" action={action}>
          End a pipeline in a <b>Notification</b> step, and each event that reaches it becomes a message here.
        </Empty>
      );
    }
    if (!messages.length && !isLoaded && live.state !== "failed") return <Loading />;
    if (!shown.length) {
      const isSure = live.state === "open" && sources.every((it) => !it.trouble);
      return (
        <Empty icon={Bell} title={isFiltered ? "No message matches" : isSure ? "All is quiet" : "No messages to show"}>
          {!isFiltered && isSure && `New messages of ${counted(sinks.length, "step")} appear here as they come.`}
        </Empty>
      );
    }
    return (
      <ul className={styles.messages} aria-label="Messages">
        {shown.slice(0, most).map((it) => (
          <Entry key={`${sourceOf(it)} ${it.id}`} message={it} isRead={isRead(it)} onMark={(to) => mark([it], to)} />
        ))}
      </ul>
    );
  };

  return (
    <Page>
      <PageHeader
        title="Inbox"
        description="What the pipelines' Notification steps have to tell. This browser remembers what you have read."
        badge={
          <>
            {unread > 0 && <Badge tone="accent">{unread} unread</Badge>}
            {live.state === "connecting" && (live.problem || sources.length > 0) && (
              <Badge tone="warning">Connecting</Badge>
            )}
          </>
        }
        actions={
          <Button icon={CheckCheck} isDisabled={shown.every(isRead)} onPress={() => mark(shown, true)}>
            {isFiltered ? "Mark these as read" : "Mark all as read"}
          </Button>
        }
      />
      <ProblemNote problem={live.state === "failed" && live.problem} />
      <Troubles sources={sources} />
      {messages.length > 0 && (
        <Row gap={4} wrap>
          <Segmented label="Severity" options={FILTERS} value={severity} onChange={setSeverity} />
          <SearchField label="Search the messages" value={search} onChange={setSearch} />
          <Switch isSelected={onlyUnread} onChange={setOnlyUnread}>
            Only unread
          </Switch>
        </Row>
      )}
      <Loaded query={query}>{() => <Card flush>{list()}</Card>}</Loaded>
      <Row justify="center">
        {shown.length > most ? (
          <Button onPress={() => setMost(most + AT_A_TIME)}>Show older messages</Button>
        ) : (
          dropped > 0 && <p className="muted">{counted(dropped, "older message")} made way for newer ones.</p>
        )}
      </Row>
    </Page>
  );
}

/** Silence must not be taken for good news, so it says whose messages are missing. */
function Troubles({ sources }: { sources: Source[] }) {
  const pipelines = new Map<string, Set<string>>();
  for (const { trouble, pipeline } of sources) {
    if (!trouble) continue;
    const why =
      "failed" in trouble ? trouble.failed : "stopped" in trouble ? "Not running now." : "No answer; trying again.";
    pipelines.set(why, (pipelines.get(why) ?? new Set<string>()).add(`\`${pipeline}\``));
  }
  return [...pipelines].map(([why, names]) => (
    <Note key={why} tone="warning" title={`Messages of ${[...names].join(", ")} may be missing`}>
      {why}
    </Note>
  ));
}

function Entry({ message, isRead, onMark }: { message: Message; isRead: boolean; onMark: (read: boolean) => void }) {
  const path = usePath();
  const { label, tone, icon } = SEVERITIES[message.severity];
  const step = new URLSearchParams({ step: declaredStep(message) });
  return (
    <li data-read={isRead}>
      <Badge tone={tone} icon={icon}>
        {label}
      </Badge>
      <div className={styles.words}>
        <p className={styles.title}>
          {!isRead && <span className="visually-hidden">Unread: </span>}
          {message.title}
        </p>
        {message.text && <p className={styles.text}>{message.text}</p>}
      </div>
      <div className={styles.origin}>
        <time>{formatTime(message.time)}</time>
        <Link href={path(`pipelines/${encodeURIComponent(message.pipeline)}?${step}`)}>{message.pipeline}</Link>
      </div>
      <IconButton
        size="small"
        icon={isRead ? Mail : Check}
        label={isRead ? "Mark as unread" : "Mark as read"}
        onPress={() => onMark(!isRead)}
      />
    </li>
  );
}
