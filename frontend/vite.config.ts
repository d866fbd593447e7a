import react from "@vitejs/plugin-react";
import { defineConfig } from "vitest/config";

export default defineConfig({
  plugins: [react()],
  resolve: { tsconfigPaths: true },
  build: {
    outDir: "../backend/yieldminer/server/web",
    emptyOutDir: true,
    // The server's content policy allows no fonts in data: addresses.
    assetsInlineLimit: 0,
    // Plotly is one large file, which loads with the first chart.
    chunkSizeWarningLimit: 2000,
    reportCompressedSize: false,
    // React Flow carries a directive for the React compiler, which means nothing here.
    rolldownOptions: { checks: { moduleLevelDirective: false } },
  },
  server: { proxy: { "/api": { target: "http://127.0.0.1:8000" } } },
  test: { include: ["src/**/*.test.ts"] },
});
