// Changes that can be undone. They reach the server in the order in which they were made.

import { send } from "./api.js";
import { beat } from "./pulse.js";
import { toast } from "./toast.js";

let queue = Promise.resolve();

export function inTurn(action) {
  const done = queue.then(action);
  queue = done.catch(() => {});
  return done;
}

/** For an action that has no form to show its failure. */
export const reportFailure = (error) => toast(error.message);

/** Makes a change, and offers to undo that one. `leave()` first leaves a view that the change would outdate. */
export async function change(method, address, body, told, leave) {
  const made = await inTurn(() => send(method, address, body));
  await leave?.();
  await beat();
  // The form that asked for it closes first, or the toast would go with it.
  setTimeout(() => toast(told, { text: "Undo", run: () => undo(made.change) }));
}

/** Takes back the change of this number, or else the latest. */
export async function undo(number) {
  try {
    const undone = await inTurn(() => send("POST", number ? `/api/undo?change=${number}` : "/api/undo"));
    await beat();
    toast(undone ? `Undid: ${undone}` : "There is nothing to undo.");
  } catch (error) {
    reportFailure(error);
  }
}
