// The official SDK's client, driven from outside. It starts the server that its arguments name, and prints the list of
// tools. For each line of input, which holds the parameters of one call, it then prints the result.
/* eslint-env node */
const readline = require("node:readline");
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport } = require("@modelcontextprotocol/sdk/client/stdio.js");

async function main() {
    const [command, ...args] = process.argv.slice(2);
    const client = new Client({ name: "heapsift-tests", version: "1" });
    await client.connect(new StdioClientTransport({ command, args }));
    console.log(JSON.stringify(await client.listTools()));
    for await (const line of readline.createInterface({ input: process.stdin })) {
        console.log(JSON.stringify(await client.callTool(JSON.parse(line), undefined, { timeout: 300000 })));
    }
    await client.close();
}

main();
