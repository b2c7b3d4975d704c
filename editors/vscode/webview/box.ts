// What the request box and the conversation share.

export const byId = (id: string) => document.getElementById(id) as HTMLElement;
export const prompt = byId("prompt") as HTMLTextAreaElement;

/** Has Enter and the button send, and gives the prompt the view's focus. */
export function onSend(send: () => void): void {
  byId("send").addEventListener("click", send);
  prompt.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    send();
  });
  window.addEventListener("focus", () => {
    if (document.activeElement === document.body) prompt.focus();
  });
  if (document.hasFocus()) prompt.focus();
}
