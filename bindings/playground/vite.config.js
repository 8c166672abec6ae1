export default {
  // The page works from any folder of any static host.
  base: "./",
  worker: { format: "es" },
  // The page's security policy lets it fetch no `data:` address, which a small pack would become.
  build: { chunkSizeWarningLimit: 800, assetsInlineLimit: 0 },
};
