// npm install @modelcontextprotocol/sdk tsx; npx tsx client.ts [http://127.0.0.1:3333/mcp]
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

async function main(url?: string) {
  const env = process.env as Record<string, string>;
  const headers = { Authorization: `Bearer ${env.OUTRIDER_API_TOKEN}` };
  const client = new Client({ name: "example", version: "1" });
  await client.connect(
    url
      ? new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } })
      : new StdioClientTransport({ command: "outrider", args: ["mcp"], env }),
  );
  console.log((await client.listTools()).tools.map((tool) => tool.name).join(" "));
  const result = await client.callTool({ name: "search", arguments: { query: "postgres partial index" } });
  console.log((result.structuredContent as any).evidence[0].excerpt);
  await client.close();
}

main(process.argv[2]);
