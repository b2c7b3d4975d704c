// The window and the project that the steps of separate.mts share.

import { execFile } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { promisify } from "node:util";
import type { Task } from "../src/protocol.ts";
import { startCodeServer } from "./codeServer.mts";
import { openBrowser, Workbench } from "./workbench.mts";

const { SQUADLS_BINARY = "", SQUADLS_HOME = "" } = process.env;

export const [url, page] = await Promise.all([startCodeServer("--disable-workspace-trust"), openBrowser()]);
export const code = new Workbench(page);
export const disk = (file: string) => readFileSync(file, "utf8");

const configFile = `${SQUADLS_HOME}/config.toml`;
const config = disk(configFile);
const originals = ["limits.js", "docs/notes.md"].map((file) => [file, disk(file)] as const);

/** Acts from outside the window, as another editor would. */
export async function squadls(...args: string[]): Promise<string> {
  return (await promisify(execFile)(SQUADLS_BINARY, args)).stdout.trim();
}

export async function tasks(): Promise<Task[]> {
  return (JSON.parse(await squadls("task", "list", "--json")) as { tasks: Task[] | null }).tasks ?? [];
}

export function configure(model: string, more = ""): void {
  writeFileSync(configFile, config.replace("scripted/plain", model) + more);
}

export async function openTheWindow(window = code): Promise<void> {
  await window.page.goto(`${url}/?folder=${process.cwd()}`);
  await window.find(".statusbar-item", /^\s*(Squad|(\d+ (asking|to review)[ ·]*)+)\s*$/).waitFor();
  await window.command("Squad: Focus on Tasks View");
}

/** Leaves the window and the project as a step expects them. */
export async function tidy(): Promise<void> {
  await code.press("Escape");
  if (await code.find(".tab.dirty").isVisible()) await code.command("View: Revert and Close Editor");
  if (await code.find(".tab").isVisible()) await code.closeAll();
  const putAway = async ({ id, actions }: Task) => {
    if (actions.includes("cancel")) await squadls("task", "cancel", id);
    if (actions.includes("cancel") || actions.includes("discard")) await squadls("task", "discard", id);
  };
  await Promise.all((await tasks()).map(putAway));
  for (const [file, text] of originals) if (disk(file) !== text) writeFileSync(file, text);
  if (disk(configFile) !== config) configure("scripted/plain");
  await code.clearNotifications();
}
