import { useSyncExternalStore } from "react";

export interface Store<T> {
  get: () => T;
  set: (value: T) => void;
  subscribe: (listener: () => void) => () => void;
}

/** A value that lives outside React, and that components can follow with `useStore`. */
export function createStore<T>(value: T): Store<T> {
  const listeners = new Set<() => void>();
  return {
    get: () => value,
    set(next) {
      if (next === value) return;
      value = next;
      listeners.forEach((listener) => listener());
    },
    subscribe(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
  };
}

/** A choice that this browser remembers, if it is allowed to. The first is the default. */
export function createPreference<T extends string>(name: string, choices: readonly [T, ...T[]]): Store<T> {
  const key = `penstock.v1.${name}`;
  const store = createStore(choices[0]);
  try {
    const storage = window.localStorage;
    store.set(choices.find((choice) => choice === storage.getItem(key)) ?? choices[0]);
    store.subscribe(() => storage.setItem(key, store.get()));
  } catch {
    // Without storage, the choice lasts until the page is closed.
  }
  return store;
}

export const useStore = <T>(store: Store<T>) => useSyncExternalStore(store.subscribe, store.get);
