export default {
  // The page works from any folder of any static host.
  base: "./",
  worker: { format: "es" },
  build: { chunkSizeWarningLimit: 800 },
};
