import { lang, say } from "./words.js";

export function address(path) {
  return `/api${path}?lang=${lang}`;
}

/** Resolves to the reply's JSON. A failure has the server's message and `status`, or no status if it did not answer. */
export async function api(method, path, body, signal) {
  const json = body && { body: JSON.stringify(body), headers: { "content-type": "application/json" } };
  const response = await fetch(address(path), { method, signal, ...json }).catch((error) => {
    throw signal?.aborted ? error : new Error(say("offline"));
  });
  if (response.ok) return response.status === 204 ? null : response.json();
  const refusal = await response.json().catch(() => null);
  const message = response.status === 401 ? say("newLink") : (refusal?.error?.message ?? response.statusText);
  throw Object.assign(new Error(message), { status: response.status });
}
