import { useEffect, useEffectEvent } from "react";

import { spotAt } from "../graph";
import type { Connecting } from "./useConnecting";
import type { Editor } from "./useEditor";

interface Commands {
  save: () => void;
  search: () => void;
  settings: () => void;
}

export function useShortcuts(editor: Editor, connecting: Connecting, commands: Commands) {
  function commandFor({ key, ctrlKey, metaKey, shiftKey }: KeyboardEvent, target: Element) {
    if (target.closest("[role=dialog], [role=menu], [data-trigger]")) return undefined;
    // In a text, these keys keep their usual meaning.
    const isTyping = target.matches("input, textarea, [contenteditable=true]");
    const isOnCanvas = !!spotAt(target) || target.matches("body, main");
    if (ctrlKey || metaKey) {
      const undo = isTyping ? {} : { z: shiftKey ? editor.redo : editor.undo, y: editor.redo };
      return new Map(Object.entries({ s: commands.save, ...undo })).get(key.toLowerCase());
    }
    if (key === "Escape") {
      if (connecting.held || connecting.notice) return connecting.release;
      if (isOnCanvas) return () => editor.select(undefined);
      return () => editor.visit(editor.step?.name ?? editor.drawing.steps[0]?.name);
    }
    if (key === "F2") return commands.settings;
    return key === "/" && !isTyping ? commands.search : undefined;
  }

  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    const command = !event.defaultPrevented && event.target instanceof Element && commandFor(event, event.target);
    if (!command) return;
    event.preventDefault();
    command();
  });
  useEffect(() => {
    const listener = (event: KeyboardEvent) => onKeyDown(event);
    window.addEventListener("keydown", listener);
    return () => window.removeEventListener("keydown", listener);
  }, []);
}
