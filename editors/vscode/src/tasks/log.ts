import * as vscode from "vscode";
import type { Event } from "../protocol";
import type { Services } from "../services";
import { taskCommand } from "./command";
import { follow } from "./feed";

/** Streams one task's log at a time into the Output panel. */
export function registerLog(services: Services): vscode.Disposable[] {
  const output = vscode.window.createOutputChannel("Squad Task", "log");
  let feed: vscode.Disposable | undefined;
  return [
    output,
    taskCommand(services, "log", (task) => {
      feed?.dispose();
      output.replace(`Task ${task.id}: ${task.instruction}\n\n`);
      feed = follow(services.server, task, (events) => output.append(events.map(format).join("")));
      output.show(true);
    }),
  ];
}

function format({ time, kind, agent, attempt, text, verdict }: Event): string {
  if (kind === "delta") return "";
  const tag = verdict && verdict !== "allowed" ? verdict : kind;
  const head = `${new Date(time).toTimeString().slice(0, 8)} ${`[${tag}]`.padEnd(12)} `;
  // Indenting keeps a model's lines from passing for entries.
  const body = text.trimEnd().replace(/\r\n?|\n/g, `\n${" ".repeat(head.length)}`);
  const speaker = [attempt && `attempt ${attempt}`, agent].filter(Boolean).join(", ");
  return `${head}${speaker ? `${speaker}: ` : ""}${body}\n`;
}
