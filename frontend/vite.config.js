import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

const server = process.env.DAYBREAK_SERVER ?? "http://127.0.0.1:8080";

export default defineConfig({
  plugins: [react()],
  build: { chunkSizeWarningLimit: 1000, reportCompressedSize: false },
  // The Host header is kept, so that the server's Origin check passes in development.
  server: { proxy: { "/api": { target: server }, "/openapi.yaml": { target: server } } },
});
