"""A TypeScript client, generated from a real server's OpenAPI document."""

import json

from node import node_project

from support import PARTIAL, publish_manual, run, serving

CLIENT = """
import createClient from "openapi-fetch";
import type { paths } from "./outrider.js";

const client = createClient<paths>({ baseUrl: process.argv[2] });
const found = await client.POST("/v1/search", { body: { query: "partial index predicate" } });
const quotes: (string | undefined)[] | undefined = found.data?.evidence?.map((q) => q.excerpt);

// @ts-expect-error: the document lists the depths.
const refused = await client.POST("/v1/search", { body: { query: "a", search_depth: "slow" } });
const reason: string | undefined = refused.error?.error_reason;
console.log(JSON.stringify({ quotes, reason }));
"""


def test_a_generated_client_compiles_strictly_and_searches(env, web, tmp_path):
    (tmp_path / "node_modules").symlink_to(node_project() / "node_modules")
    (tmp_path / "package.json").write_text('{"type": "module"}')
    (tmp_path / "client.ts").write_text(CLIENT)
    publish_manual(web)

    def node(*argv):
        done = run(env | {"REDOCLY_TELEMETRY": "off"}, *argv, program=["node"], cwd=tmp_path)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    with serving(env) as server:
        (tmp_path / "openapi.json").write_bytes(server.get("/openapi.json").content)
        node("node_modules/openapi-typescript/bin/cli.js", "openapi.json", "-o", "outrider.ts")
        options = ["--strict", "--skipLibCheck", "--module", "nodenext", "--target", "es2022"]
        node("node_modules/typescript/bin/tsc", *options, "--types", "node", "client.ts")
        printed = json.loads(node("client.js", str(server.base_url).rstrip("/")))
    assert any(PARTIAL in quote for quote in printed["quotes"])
    assert printed["reason"] == "invalid_input"
