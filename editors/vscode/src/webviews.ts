import * as vscode from "vscode";

/** Gives a webview its page, with the script and the style sheet of that name. */
export function fill(webview: vscode.Webview, root: vscode.Uri, name: string, body: string): void {
  const url = (path: string) => webview.asWebviewUri(vscode.Uri.joinPath(root, path)).toString();
  const nonce = crypto.randomUUID();
  webview.options = {
    enableScripts: true,
    localResourceRoots: ["dist", "media"].map((folder) => vscode.Uri.joinPath(root, folder)),
  };
  webview.html = `<!DOCTYPE html>
<html lang="en">
<head>
  <meta charset="UTF-8">
  <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src ${webview.cspSource}; script-src 'nonce-${nonce}'">
  <link rel="stylesheet" href="${url("media/box.css")}">
  <link rel="stylesheet" href="${url(`media/${name}.css`)}">
</head>
<body>
  ${body}
  <script nonce="${nonce}" src="${url(`dist/${name}.js`)}"></script>
</body>
</html>`;
}
