// The JSON API, with recent answers remembered until the collection changes.

import { to } from "./router.js";

const MOST_ANSWERS = 60;
const answers = new Map();
const knownCards = new Map();

/** A failure whose message is meant for people. */
export class Refusal extends Error {}

async function request(address, options) {
  const response = await fetch(address, options).catch(() => {
    throw new Refusal("picsense does not answer; start it again with `picsense serve`.");
  });
  if (response.ok) return response.status === 204 ? null : response.json();
  const body = await response.json().catch(() => ({}));
  throw new Refusal(body.detail ?? `The server failed (${response.status}); its terminal says why.`);
}

export const fresh = (path, values) => request(to(path, values));

export function get(path, values) {
  const address = to(path, values);
  if (!answers.has(address)) {
    if (answers.size >= MOST_ANSWERS) answers.delete(answers.keys().next().value);
    answers.set(address, request(address));
    answers.get(address).catch(() => answers.delete(address));
  }
  return answers.get(address);
}

export function send(method, address, body) {
  if (body instanceof Blob) return request(address, { method, body });
  return request(address, { method, body: JSON.stringify(body), headers: { "Content-Type": "application/json" } });
}

/** The cards of these images, less any that the collection no longer has. */
export async function cards(ids) {
  const missing = ids.filter((id) => !knownCards.has(id));
  if (missing.length) for (const card of await send("POST", "/api/cards", missing)) knownCards.set(card.id, card);
  return ids.map((id) => knownCards.get(id)).filter(Boolean);
}

export function forget() {
  answers.clear();
  knownCards.clear();
}

export const pictureAddress = (id, size = "thumbnail") => `/pictures/${id}/${size}`;
