// The full-screen page. It follows the chat's language and theme.

import { explore } from "./server.js";

const query = new URLSearchParams(location.search);
const root = document.documentElement;
root.lang = localStorage.getItem("lang") ?? (navigator.language.startsWith("zh") ? "zh" : "en");
root.style.colorScheme = localStorage.getItem("theme") ?? "";
explore(document.querySelector("main"), { repo: query.get("repo") ?? ".", ref: query.get("ref") }).then((explorer) => {
  if (!explorer) return;
  document.title = `${explorer.model.revision.repository} · Archmate`;
  explorer.parts.canvas.focus({ preventScroll: true });
});
