import { execFileSync, spawn } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";

const { CODE_SERVER = "", VSIX = "" } = process.env;
const data = join(homedir(), "code-server");

export const extensions = join(data, "extensions");

export function configure(scope: "User" | "Machine", values: object): void {
  mkdirSync(join(data, scope), { recursive: true });
  writeFileSync(join(data, scope, "settings.json"), JSON.stringify(values));
}

const settings = {
  "chat.disableAIFeatures": true,
  "comments.openView": "never",
  "editor.minimap.enabled": false,
  "editor.quickSuggestions": { other: "off" },
  "files.autoSave": "off",
  "files.associations": { "*.js": "plaintext" }, // Keeps TypeScript's server from starting.
  "git.enabled": false,
  "js/ts.tsserver.automaticTypeAcquisition.enabled": false, // It would run npm.
  "remote.autoForwardPorts": false,
  "security.workspace.trust.startupPrompt": "never",
  "telemetry.telemetryLevel": "off", // Built-in extensions do not heed --disable-telemetry.
  "window.autoDetectColorScheme": true,
  "window.commandCenter": false,
  "window.title": "courier",
  "workbench.editor.enablePreview": false,
  "workbench.quickOpen.closeOnFocusLost": false, // A tab that opens late would close a prompt.
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.startupEditor": "none",
  "workbench.welcomePage.walkthroughs.openOnInstall": false,
};

/** Starts a code-server that has the extension and ends with this process, and returns its URL. */
export async function startCodeServer(...flags: string[]): Promise<string> {
  configure("User", settings);
  configure("Machine", {});
  // VSCODE_CLI keeps this PATH, in place of a login shell's.
  const env = { ...process.env, EXTENSIONS_GALLERY: "{}", VSCODE_CLI: "1" };
  const common = [
    join(CODE_SERVER, "share/code-server/out/node/entry.js"),
    "--user-data-dir",
    data,
    "--extensions-dir",
    extensions,
  ];
  execFileSync(process.execPath, [...common, "--install-extension", VSIX], { env });

  const offline = ["--disable-telemetry", "--disable-update-check", "--disable-proxy"];
  const child = spawn(
    process.execPath,
    [...common, ...offline, ...flags, "--bind-addr", "127.0.0.1:0", "--auth", "none"],
    {
      env,
      detached: true,
      stdio: ["ignore", "pipe", "ignore"],
    },
  );
  process.on("exit", () => child.pid && process.kill(-child.pid, "SIGKILL"));
  for await (const line of createInterface(child.stdout)) {
    const url = /http:\/\/127\.0\.0\.1:\d+/.exec(line)?.[0];
    if (url) {
      setImmediate(() => child.stdout.resume());
      return url;
    }
  }
  throw new Error("code-server ended before it listened");
}
