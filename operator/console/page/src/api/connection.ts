import { createStore } from "../store";

/** What the last requests showed of the way to the server. */
export const connection = createStore<"open" | "lost" | "loggedOut">("open");
