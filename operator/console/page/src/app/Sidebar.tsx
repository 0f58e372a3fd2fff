import {
  Bell,
  Blocks,
  BookOpen,
  ChartLine,
  FolderOpen,
  LogOut,
  Monitor,
  Moon,
  PanelLeftClose,
  PanelLeftOpen,
  Server,
  Sun,
  UserRound,
  Waves,
  Workflow,
} from "lucide-react";
import { Link } from "react-aria-components";
import { useLocation, useMatches } from "react-router";
import { post, usePath, useSession } from "../api";
import { useUnread } from "../dashboards/unread";
import { createPreference, useStore } from "../store";
import { IconButton, Menu, themeChoice, toast, Tooltip } from "../ui";
import { NamespaceSwitch } from "./NamespaceSwitch";
import styles from "./Sidebar.module.css";

/** `also` are the other pages that belong to a section. */
const SECTIONS = [
  { path: "pipelines", label: "Pipelines", icon: Workflow, also: "new" },
  { path: "streams", label: "Streams", icon: Waves, also: "describe/stream" },
  { path: "dashboards", label: "Dashboards", icon: ChartLine },
  { path: "inbox", label: "Inbox", icon: Bell },
  { path: "knowledge", label: "Knowledge", icon: BookOpen },
  { path: "elements", label: "Elements", icon: Blocks, also: "describe/element" },
];

const THEMES = {
  light: { label: "Light", icon: Sun },
  dark: { label: "Dark", icon: Moon },
  system: { label: "Like the system", icon: Monitor },
};

/** The editor needs the room, so the width is chosen apart for it. */
const WIDTHS = {
  usual: createPreference("sidebar", [window.innerWidth < 1100 ? "narrow" : "wide", "narrow", "wide"]),
  editor: createPreference("sidebar.editor", [window.innerWidth < 1700 ? "narrow" : "wide", "narrow", "wide"]),
};

function ThemeMenu() {
  const { label, icon } = THEMES[useStore(themeChoice)];
  const ids = Object.keys(THEMES) as (keyof typeof THEMES)[];
  const items = ids.map((id) => ({ id, ...THEMES[id], onAction: () => themeChoice.set(id) }));
  return <Menu label={`Theme: ${label}`} icon={icon} items={items} />;
}

function Unread() {
  const { count, isCritical } = useUnread();
  if (!count) return null;
  return (
    <span className={styles.count} data-critical={isCritical || undefined}>
      {count > 99 ? "99+" : count} <span className="visually-hidden">unread</span>
    </span>
  );
}

const logOut = () =>
  post("/api/logout").then(
    () => location.assign("/"),
    (error: Error) => toast(error.message, "bad"),
  );

export function Sidebar() {
  const { mode, place, user, canLogOut } = useSession();
  const path = usePath();
  const { pathname } = useLocation();
  const width = useMatches().some((it) => it.handle === "editor") ? WIDTHS.editor : WIDTHS.usual;
  const isNarrow = useStore(width) === "narrow";
  const current = SECTIONS.find((it) => [it.path, it.also].some((start) => start && pathname.startsWith(path(start))));
  const Place = mode === "folder" ? FolderOpen : Server;

  return (
    <header className={styles.sidebar} data-narrow={isNarrow || undefined}>
      <Link href={path("pipelines")} className={styles.brand}>
        <img src="/icon.svg" alt="" width={28} height={28} />
        <span className={styles.words}>Penstock</span>
      </Link>
      <NamespaceSwitch section={current?.path ?? "pipelines"} />
      <nav aria-label="Sections" className={styles.sections}>
        {SECTIONS.map((section) => (
          <Tooltip key={section.path} text={section.label} placement="end" isDisabled={!isNarrow}>
            <Link href={path(section.path)} className={styles.item} aria-current={section === current && "page"}>
              <section.icon size={18} />
              <span className={styles.words}>{section.label}</span>
              {section.path === "inbox" && <Unread />}
            </Link>
          </Tooltip>
        ))}
      </nav>
      <div className={styles.facts}>
        <p title={place}>
          <Place size={14} /> <span>{mode === "folder" ? place.split("/").findLast(Boolean) : place}</span>
        </p>
        {user && (
          <p title={user}>
            <UserRound size={14} /> <span>{user.replace(/^system:serviceaccount:.*:/, "")}</span>
          </p>
        )}
      </div>
      <div className={styles.tools}>
        <ThemeMenu />
        {canLogOut && <IconButton icon={LogOut} label="Log out" onPress={() => void logOut()} />}
        <IconButton
          className={styles.fold}
          icon={isNarrow ? PanelLeftOpen : PanelLeftClose}
          label={isNarrow ? "Widen the sidebar" : "Narrow the sidebar"}
          onPress={() => width.set(isNarrow ? "wide" : "narrow")}
        />
      </div>
    </header>
  );
}
