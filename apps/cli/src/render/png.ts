import { fileURLToPath } from 'node:url';
import { computeRasterScale } from '@leafwise/tree-core/internal';

/** The build copies the fonts next to the bundle. */
const FONT_DIRECTORY = fileURLToPath(new URL('assets/fonts', import.meta.url));
const FONT_FAMILY = 'Inter';
const UNSUPPORTED_CHARACTER =
  /[^\p{sc=Latin}\p{sc=Greek}\p{sc=Cyrillic}\p{sc=Common}\p{sc=Inherited}]|\p{Emoji_Presentation}/u;

/** Rasterizes a picture. System fonts are loaded only for scripts that the bundled font lacks. */
export async function renderPng(svg: string): Promise<{ content: Uint8Array; notices: string[] }> {
  const { Resvg } = await import('@resvg/resvg-js');
  const character = UNSUPPORTED_CHARACTER.exec(svg)?.[0];
  const font = {
    loadSystemFonts: character !== undefined,
    fontDirs: [FONT_DIRECTORY],
    defaultFontFamily: FONT_FAMILY,
    sansSerifFamily: FONT_FAMILY,
  };
  const [width, height] = /viewBox="0 0 (\S+) (\S+)"/.exec(svg)?.slice(1).map(Number) ?? [];
  const fitTo = { mode: 'zoom', value: computeRasterScale(width, height) } as const;
  const notices = character
    ? [`The bundled font lacks "${character}". The PNG shows such characters only if an installed font has them.`]
    : [];
  return { content: new Resvg(svg, { font, fitTo, logLevel: 'off' }).render().asPng(), notices };
}
