import { defineConfig } from "vite";

export default defineConfig({
  build: {
    // The content security policy allows no font from a data: address.
    assetsInlineLimit: 0,
    // ELK and ECharts are large, and are loaded only by the pages that use them.
    chunkSizeWarningLimit: 2000,
    reportCompressedSize: false,
    license: { fileName: "licenses.txt" },
    // Libraries say "use client", which matters only where React runs on a server.
    rolldownOptions: { checks: { pluginTimings: false, moduleLevelDirective: false } },
  },
  // The seeded tests compute for seconds, and a busy machine must not fail them.
  test: { testTimeout: 120_000 },
});
