const state = { channel: "", isAdmin: false, tools: [] };

async function api(method, path, body) {
  const token = sessionStorage.getItem("token");
  const headers = { "Content-Type": "application/json" };
  if (token) headers.Authorization = `Bearer ${token}`;
  if (state.channel) headers["X-Outrider-Channel"] = state.channel;
  const response = await fetch(path, { method, headers, body: body && JSON.stringify(body) });
  const reply = await response.json();
  if (response.ok) return reply;
  throw Object.assign(new Error(reply.error), { hint: reply.hint, status: response.status });
}

// A person reads these replies, so no budget for a model should cut them.
const callTool = (name, args) => api("POST", `/v1/${name}`, { max_tokens_out: 200000, ...args });
