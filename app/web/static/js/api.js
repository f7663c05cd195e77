// The JSON API, with recent answers remembered until the collection changes.

import { to } from "./router.js";
import { inAppTerms } from "./wording.js";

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
  const { detail } = await response.json().catch(() => ({}));
  throw new Refusal(detail ? inAppTerms(detail) : `The server failed (${response.status}); its terminal says why.`);
}

export const fresh = (path, values) => request(to(path, values));

function remembered(key, ask) {
  if (!answers.has(key)) {
    if (answers.size >= MOST_ANSWERS) answers.delete(answers.keys().next().value);
    answers.set(key, ask());
    answers.get(key).catch(() => answers.delete(key));
  }
  return answers.get(key);
}

export const get = (path, values) => remembered(to(path, values), () => fresh(path, values));

/** A question that is too long for an address. */
export const inquire = (path, body) => remembered(path + JSON.stringify(body), () => send("POST", path, body));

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
