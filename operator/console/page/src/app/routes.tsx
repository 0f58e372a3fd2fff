import type { ComponentType } from "react";
import { Navigate, type RouteObject } from "react-router";
import { usePath } from "../api";
import { Loading } from "../ui";
import { Crashed, NotFound } from "./errors";
import { Frame } from "./Frame";
import { Gate } from "./Gate";

/** A page is fetched when it is first opened, with the libraries that only it needs. */
const page = (path: string, load: () => Promise<{ default: ComponentType }>): RouteObject => ({
  path,
  lazy: async () => ({ Component: (await load()).default }),
});

const pages = [
  page("pipelines", () => import("../operations/PipelinesPage")),
  page("pipelines/:name", () => import("../operations/PipelinePage")),
  { ...page("pipelines/:name/edit", () => import("../editor/EditorPage")), handle: "editor" },
  { ...page("new", () => import("../editor/EditorPage")), handle: "editor" },
  page("new/goal", () => import("../goal/GoalPage")),
  page("streams", () => import("../operations/StreamsPage")),
  page("streams/:name", () => import("../operations/StreamPage")),
  page("dashboards/:name?", () => import("../dashboards/DashboardsPage")),
  page("inbox", () => import("../dashboards/InboxPage")),
  page("knowledge", () => import("../knowledge/KnowledgePage")),
  page("describe/stream/:name?", () => import("../describe/StreamPage")),
  page("elements", () => import("../describe/ElementsPage")),
  page("describe/element/:name?", () => import("../describe/ElementPage")),
];

function Home() {
  return <Navigate to={usePath()("pipelines")} replace />;
}

const home = { index: true, Component: Home };

export const routes: RouteObject[] = [
  {
    Component: Gate,
    ErrorBoundary: Crashed,
    HydrateFallback: Loading,
    children: [
      home,
      {
        path: ":namespace",
        Component: Frame,
        children: [{ ErrorBoundary: Crashed, children: [home, ...pages, { path: "*", Component: NotFound }] }],
      },
    ],
  },
];
