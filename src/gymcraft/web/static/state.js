// The latest that the server has said of itself. It is empty until the first listener is called.

export const state = {};

const listeners = [];

/** `listener(state, before)` is called after each change, and at once if there is a state already. */
export function onState(listener) {
  listeners.push(listener);
  if (state.settings) listener(state, {});
}

export function updateState(changes) {
  const before = { ...state };
  Object.assign(state, changes);
  for (const listener of listeners) listener(state, before);
}
