import { escapeDisplayText } from '../text/markup.ts';

/** A page has no script and makes no request. */
export const PAGE_SECURITY_POLICY = "default-src 'none'; style-src 'unsafe-inline'";

const BASE_STYLE = `
* { box-sizing: border-box; print-color-adjust: exact; }
body { max-width: 72rem; margin: 2rem auto; padding: 0 1.5rem; font: 15px/1.45 Helvetica, Arial, sans-serif; color: #1c2430; background: #fff; overflow-wrap: anywhere; }
h1 { margin: 0; } h2 { margin: 2rem 0 .75rem; break-after: avoid; } h3 { margin: 0; font-size: 1rem; }
p { margin: .3rem 0; } .muted, thead { color: #55606e; font-size: 13px; }
.tree { overflow: auto; margin: 0 0 1rem; border: 1px solid #d5dbe2; border-radius: 8px; }
.tree svg { display: block; margin: auto; max-width: max(100%, 60rem); height: auto; } .tree.wide svg { max-width: none; }
figcaption { position: sticky; left: 0; padding: .5rem .8rem; font-weight: bold; }
table { width: 100%; margin-top: .4rem; border-collapse: collapse; font-size: 13px; font-variant-numeric: tabular-nums; }
th, td { padding: .15rem 0 .15rem .6rem; text-align: right; font-weight: normal; } td, thead th { white-space: nowrap; }
th:first-child { padding-left: 0; text-align: left; }
@page { margin: 14mm; }
@media print {
  body { max-width: none; margin: 0; padding: 0; font-size: 12px; }
  .tree { overflow: visible; border: 0; break-inside: avoid; }
  .tree svg, .tree.wide svg { max-width: 100%; max-height: 210mm; }
}`;

/** `headers` are text, and the cells of `rows` are markup. The first cell heads its row. */
export function renderTable(headers: readonly string[], rows: readonly (readonly string[])[]): string {
  if (rows.length === 0) return '';
  const body = rows.map(
    ([header, ...cells]) => `<tr><th scope="row">${header}</th><td>${cells.join('</td><td>')}</td></tr>`,
  );
  return `<table><thead><tr><th>${headers.map(escapeDisplayText).join('</th><th>')}</th></tr></thead><tbody>${body.join('')}</tbody></table>`;
}

/** A self-contained, printable document. `title` is text, and `sections` are markup. */
export function renderPage(title: string, style: string, sections: readonly string[]): string {
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${PAGE_SECURITY_POLICY}">
<title>${escapeDisplayText(title)}</title>
<style>${BASE_STYLE}${style}
</style>
</head>
<body>
<main>
<h1>${escapeDisplayText(title)}</h1>
${sections.join('\n')}
</main>
</body>
</html>
`;
}
