// Where the user has put cards. It is a store of its own, so that dragging a card draws only the canvas again.

import type { Drawing, Pin } from "../graph";
import { createStore, useStore } from "../store";

const NONE = new Map<string, Pin>();

/** Pins hold only until the links change. */
const wiringOf = ({ links }: Drawing) => links.map(({ id }) => id).join();

export function createPins() {
  const store = createStore({ wiring: "", pins: NONE });
  const of = (drawing: Drawing) => (store.get().wiring === wiringOf(drawing) ? store.get().pins : NONE);
  return {
    store,
    of,
    put(drawing: Drawing, step: string, pin: Pin) {
      const pins = of(drawing);
      store.set({ wiring: wiringOf(drawing), pins: new Map(pins).set(step, { ...pins.get(step), ...pin }) });
    },
    clear: () => store.set({ wiring: "", pins: NONE }),
  };
}

export function usePins({ store }: ReturnType<typeof createPins>, drawing: Drawing) {
  const { wiring, pins } = useStore(store);
  return wiring === wiringOf(drawing) ? pins : NONE;
}
