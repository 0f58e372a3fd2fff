import { createPreference, createStore, useStore } from "../store";

export const themeChoice = createPreference("theme", ["system", "light", "dark"]);
const theme = createStore<"light" | "dark">("light");

/** Keeps the document in the theme that the user, or else their system, has chosen. */
export function followTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const apply = () => {
    const choice = themeChoice.get();
    const now = choice !== "system" ? choice : system.matches ? "dark" : "light";
    document.documentElement.dataset.theme = now;
    theme.set(now);
  };
  system.addEventListener("change", apply);
  themeChoice.subscribe(apply);
  apply();
}

export const useTheme = () => useStore(theme);

/** The present value of a CSS variable, for what is drawn on a canvas. */
export const token = (name: string) => getComputedStyle(document.documentElement).getPropertyValue(name).trim();
