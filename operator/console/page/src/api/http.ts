import { connection } from "./connection";
import type { Diagnostic } from "./types";

/** A refusal or a failure, in the server's words. */
export class Problem extends Error {
  /** 0 if the server did not answer. */
  readonly status: number;
  readonly help?: string;
  readonly diagnostics: Diagnostic[];
  readonly body: Record<string, unknown>;

  constructor(status: number, body: Record<string, unknown>) {
    super(typeof body.message === "string" ? body.message : `The console's server answered with status ${status}.`);
    this.status = status;
    this.help = typeof body.help === "string" ? body.help : undefined;
    this.diagnostics = Array.isArray(body.diagnostics) ? (body.diagnostics as Diagnostic[]) : [];
    this.body = body;
  }

  /** Asking again would get the same answer. */
  get isFinal() {
    return this.status >= 400 && this.status < 500 && this.status !== 429;
  }
}

interface Options {
  method?: string;
  /** A Blob is sent as it is, anything else as JSON. */
  body?: unknown;
  signal?: AbortSignal;
}

export async function request(url: string, { method = "GET", body, signal }: Options = {}): Promise<Response> {
  const isJson = body !== undefined && !(body instanceof Blob);
  // Another site cannot set this header, so the server knows that the request is the page's own.
  const headers = { "X-Penstock": "1", ...(isJson && { "Content-Type": "application/json" }) };
  let response: Response;
  try {
    response = await fetch(url, { method, signal, headers, body: isJson ? JSON.stringify(body) : body });
  } catch (error) {
    if (signal?.aborted) throw error;
    connection.set("lost");
    throw new Problem(0, {
      message: "The console's server does not answer.",
      help: "Check your network, and that the console is still running.",
    });
  }
  if (response.status === 401) connection.set("loggedOut");
  else if (connection.get() === "lost") connection.set("open");
  if (response.ok) return response;
  // A proxy on the way may answer with something else than JSON.
  const answer: unknown = await response.json().catch(() => null);
  throw new Problem(response.status, { ...(answer as object) });
}

/** An integer that a number would round stays the text that it is. */
export function parseJson(text: string): unknown {
  const exact = (_: string, value: unknown, { source = "" }: { source?: string } = {}) =>
    /^-?\d+$/.test(source) && !Number.isSafeInteger(value) ? source : value;
  // Looking at each value is slow, and seldom needed.
  return JSON.parse(text, /(?<![\d.])\d{16}/.test(text) ? exact : undefined);
}

async function json<T>(url: string, options: Options): Promise<T> {
  const text = await (await request(url, options)).text();
  return (text ? parseJson(text) : null) as T;
}

export const get = <T>(url: string, signal?: AbortSignal) => json<T>(url, { signal });
export const post = <T = unknown>(url: string, body?: unknown, signal?: AbortSignal) =>
  json<T>(url, { method: "POST", body, signal });
export const put = <T = unknown>(url: string, body: unknown) => json<T>(url, { method: "PUT", body });
export const del = <T = unknown>(url: string, body?: unknown) => json<T>(url, { method: "DELETE", body });
