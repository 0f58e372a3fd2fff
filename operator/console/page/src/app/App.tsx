import { QueryClient, QueryClientProvider } from "@tanstack/react-query";
import { I18nProvider } from "react-aria-components";
import { createBrowserRouter } from "react-router";
import { RouterProvider } from "react-router/dom";
import { Problem } from "../api";
import { Toasts } from "../ui";
import { routes } from "./routes";

// The server is often on this very machine, so the browser's idea of being offline counts for nothing.
const queries = new QueryClient({
  defaultOptions: {
    queries: {
      networkMode: "always",
      retry: (failures, error) => failures < 1 && !(error instanceof Problem && error.isFinal),
      refetchOnWindowFocus: false,
    },
    mutations: { networkMode: "always" },
  },
});

const router = createBrowserRouter(routes);

export function App() {
  return (
    <QueryClientProvider client={queries}>
      {/* Numbers are typed as in a manifest, whatever the browser's language. */}
      <I18nProvider locale="en-GB">
        <RouterProvider router={router} />
        <Toasts />
      </I18nProvider>
    </QueryClientProvider>
  );
}
