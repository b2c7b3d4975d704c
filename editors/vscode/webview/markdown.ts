import { Lexer, type MarkedToken, type Token, type Tokens } from "marked";

type Child = Node | string;

/** Builds Markdown from a fixed set of elements and text nodes. HTML, links and images stay as they were written. */
export function renderMarkdown(text: string): Child[] {
  return renderAll(Lexer.lex(text));
}

function renderAll(tokens: Token[]): Child[] {
  return (tokens as MarkedToken[]).flatMap(render);
}

function render(token: MarkedToken): Child | Child[] {
  switch (token.type) {
    case "space":
      return [];
    case "text":
      return token.tokens ? renderAll(token.tokens) : decoded(token.text);
    case "escape":
      return token.text;
    case "paragraph":
      return element("p", renderAll(token.tokens));
    case "heading":
      return element("h3", renderAll(token.tokens));
    case "strong":
    case "em":
    case "del":
    case "blockquote":
      return element(token.type, renderAll(token.tokens));
    case "br":
    case "hr":
      return element(token.type, []);
    case "codespan":
      return element("code", [token.text]);
    case "code":
      return element("pre", [token.text]);
    case "list": {
      const list = element(
        token.ordered ? "ol" : "ul",
        token.items.map((item) => element("li", renderAll(item.tokens))),
      );
      if (token.ordered) list.setAttribute("start", String(token.start));
      return list;
    }
    case "table":
      return element("table", [row("th", token.header), ...token.rows.map((cells) => row("td", cells))]);
    default:
      return token.raw;
  }
}

/** The parser is given one character reference at a time, so it can make nothing but text. */
function decoded(text: string): string {
  return text.replace(
    /&#?\w+;/g,
    (reference) => new DOMParser().parseFromString(`<body>${reference}`, "text/html").body.textContent,
  );
}

function row(tag: "th" | "td", cells: Tokens.TableCell[]): HTMLElement {
  return element(
    "tr",
    cells.map((cell) => element(tag, renderAll(cell.tokens))),
  );
}

function element(tag: keyof HTMLElementTagNameMap, children: Child[]): HTMLElement {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}
