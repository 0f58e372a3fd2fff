import { ChevronDown, ChevronUp, CircleAlert, Info, TriangleAlert } from "lucide-react";

import { Badge, IconButton, ProblemNote, Prose, Tabs } from "../ui";
import styles from "./Editor.module.css";
import { Preview } from "./inspector/Preview";
import { toneOf } from "./marks";
import type { Editor } from "./useEditor";

export type DrawerTab = "preview" | "problems";

interface Props {
  editor: Editor;
  /** None while it is folded away. */
  tab: DrawerTab | undefined;
  onTab: (tab: DrawerTab | undefined) => void;
  /** For a problem that belongs to no step. */
  onShowYaml: () => void;
}

const ICONS = { bad: CircleAlert, warning: TriangleAlert, info: Info };
const MOST_LISTED = 100;

export function Drawer({ editor, tab, onTab, onShowYaml }: Props) {
  const { step, link, diagnostics, drawing, view } = editor;
  const feeding = step?.exported === undefined ? link : drawing.links.find(({ to }) => to === step.name);
  const previewed = feeding?.from ?? step?.name;
  const tones = diagnostics.map(toneOf);

  const preview = previewed ? (
    <Preview key={previewed} draft={editor.draft} step={previewed} />
  ) : (
    <p className="muted">Select a step to see what it makes of recent or sample events.</p>
  );
  const problems = view.error ? (
    <ProblemNote problem={view.error} onRetry={view.refetch} />
  ) : diagnostics.length === 0 ? (
    <p className="muted">{view.data ? "Nothing is wrong or missing." : "Checking…"}</p>
  ) : (
    <ul className={styles.problems}>
      {diagnostics.slice(0, MOST_LISTED).map((diagnostic, at) => {
        const { step, message, help, line, unfinished } = diagnostic;
        const Icon = ICONS[toneOf(diagnostic)];
        const isDrawn = drawing.steps.some(({ name }) => name === step);
        function show() {
          editor.visit(isDrawn ? step : undefined);
          if (!isDrawn && !unfinished && line) onShowYaml();
        }
        return (
          <li key={at}>
            <button type="button" data-tone={toneOf(diagnostic)} onClick={show}>
              <Icon size={16} aria-label={unfinished ? "To do" : diagnostic.severity} />
              <span>
                {step && <strong>{step}: </strong>}
                <Prose>{message}</Prose>
                <small>{help && <Prose>{help}</Prose>}</small>
              </span>
            </button>
          </li>
        );
      })}
      {diagnostics.length > MOST_LISTED && <li className="muted">And {diagnostics.length - MOST_LISTED} more.</li>}
    </ul>
  );
  const tone = (["bad", "info", "warning"] as const).find((it) => tones.includes(it));
  const count = view.error ? <Badge tone="bad">Not checked</Badge> : tone && <Badge tone={tone}>{tones.length}</Badge>;

  return (
    <section className={styles.drawer} aria-label="Preview and problems" data-open={!!tab}>
      <Tabs<DrawerTab>
        label="Preview and problems"
        className={styles.tabs}
        value={tab ?? "preview"}
        onChange={onTab}
        tabs={[
          { id: "preview", label: "Preview", content: tab && preview },
          { id: "problems", label: <>Problems {count}</>, content: problems },
        ]}
      />
      <IconButton
        className={styles.fold}
        size="small"
        icon={tab ? ChevronDown : ChevronUp}
        label={tab ? "Fold away" : "Unfold"}
        onPress={() => onTab(tab ? undefined : "preview")}
      />
    </section>
  );
}
