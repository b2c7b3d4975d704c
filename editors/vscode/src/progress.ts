import * as vscode from "vscode";

/** Shows slow work in a notification with Cancel. Returns nothing if the user presses that. */
export async function cancellable<T>(
  title: string,
  work: (progress: vscode.Progress<{ message: string }>, cancellation: vscode.CancellationToken) => Promise<T>,
): Promise<T | undefined> {
  const options = { location: vscode.ProgressLocation.Notification, title, cancellable: true };
  return vscode.window.withProgress(options, async (progress, cancellation) => {
    try {
      return await work(progress, cancellation);
    } catch (error) {
      if (cancellation.isCancellationRequested) return undefined;
      throw error;
    }
  });
}

/** Shows slow work that cannot be cancelled. */
export async function slowly<T>(title: string, work: () => Promise<T>): Promise<T> {
  return vscode.window.withProgress({ location: vscode.ProgressLocation.Notification, title }, work);
}
