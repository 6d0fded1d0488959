import { api } from "../api.js";

/**
 * Call an admin's route. It names no channel, since the current one may be the one that it deletes.
 * @param {string} method @param {string} path @param {unknown} [body] @param {AbortSignal} [signal]
 */
export const request = (method, path, body, signal) => api(method, path, body, signal, "");
