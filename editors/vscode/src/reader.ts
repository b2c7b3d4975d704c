import * as vscode from "vscode";

const scheme = "squad-text";

/** Shows text whole and exactly, in a read-only tab that wraps long lines. */
export class Reader {
  private readonly texts = new Map<string, string>();

  constructor(context: vscode.ExtensionContext) {
    context.subscriptions.push(
      vscode.workspace.registerTextDocumentContentProvider(scheme, {
        provideTextDocumentContent: (uri) =>
          this.texts.get(uri.query) ?? "This text was not kept when the window closed.",
      }),
    );
  }

  async show(title: string, text: string): Promise<vscode.Uri> {
    const uri = vscode.Uri.from({ scheme, path: `/${title.replaceAll("/", " ")}`, query: crypto.randomUUID() });
    this.texts.set(uri.query, text);
    const document = await vscode.workspace.openTextDocument(uri);
    this.texts.delete(uri.query);
    await vscode.window.showTextDocument(await vscode.languages.setTextDocumentLanguage(document, scheme));
    return uri;
  }
}
