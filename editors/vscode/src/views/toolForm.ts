import * as vscode from "vscode";
import type { Info } from "../protocol";
import { brief, dotted } from "../text";

interface Schema {
  type?: string | string[];
  description?: string;
  enum?: unknown[];
  properties?: Record<string, Schema>;
  required?: string[];
}

/** Asks for a tool's required arguments, then offers all of them beside Run. `typed` keeps the answers as text. */
export async function fillIn(tool: Info, typed: Map<string, string>): Promise<object | undefined> {
  const { properties = {}, required = [] } = (tool.inputSchema ?? {}) as Schema;
  // The tool may have changed since they were typed.
  for (const name of typed.keys()) if (!Object.hasOwn(properties, name)) typed.delete(name);
  const title = `Run ${brief(tool.name)}`;

  async function edit(name: string): Promise<boolean> {
    const text = await ask(`${title}: ${brief(name)}`, properties[name] ?? {}, typed.get(name));
    if (text === "" && !required.includes(name)) typed.delete(name);
    else if (text !== undefined) typed.set(name, text);
    return text !== undefined;
  }

  for (const name of required) {
    if (!typed.has(name) && !(await edit(name))) return undefined;
  }
  for (;;) {
    const run = { label: "$(play) Run", description: brief(tool.description), name: undefined };
    const fields = Object.entries(properties).map(([name, schema]) => ({
      name,
      label: `$(${typed.has(name) ? "edit" : "add"}) ${brief(name)}`,
      description: brief(typed.get(name) ?? dotted("optional", schema.description)),
    }));
    const picked = await vscode.window.showQuickPick([run, ...fields], {
      title,
      placeHolder: "Run, or change an argument",
    });
    if (!picked) return undefined;
    if (picked.name === undefined)
      return Object.fromEntries([...typed].map(([name, text]) => [name, parse(properties[name] ?? {}, text)]));
    await edit(picked.name);
  }
}

async function ask(title: string, schema: Schema, value?: string): Promise<string | undefined> {
  const prompt = brief(schema.description ?? "", 300);
  const choices = schema.enum ?? (has(schema, "boolean") ? [true, false] : undefined);
  if (choices) {
    const items = choices.map((choice) => ({ label: brief(String(choice)), text: String(choice) }));
    return (await vscode.window.showQuickPick(items, { title, placeHolder: prompt }))?.text;
  }
  const placeHolder = has(schema, "string")
    ? undefined
    : `${[schema.type ?? "any value"].flat().join(" or ")}, as JSON`;
  return vscode.window.showInputBox({ title, prompt, value, placeHolder, ignoreFocusOut: true });
}

/** What is not JSON goes as text, and the server says what is wrong with it. */
function parse(schema: Schema, text: string): unknown {
  try {
    return has(schema, "string") ? text : JSON.parse(text);
  } catch {
    return text;
  }
}

function has(schema: Schema, type: string): boolean {
  return [schema.type].flat().includes(type);
}
