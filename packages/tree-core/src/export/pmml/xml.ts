import { LeafwiseError } from '../../runtime/errors.ts';
import { escapeMarkup, INVALID_XML_CHARACTER } from '../text/markup.ts';

export type Attributes = Readonly<Record<string, string | number>>;

export function escapeXml(text: string): string {
  if (!INVALID_XML_CHARACTER.test(text)) return escapeMarkup(text);
  throw new LeafwiseError('UNSUPPORTED', `${JSON.stringify(text)} contains a character that XML cannot represent.`);
}

export function renderElement(name: string, attributes: Attributes, children: readonly string[] = []): string {
  const pairs = Object.entries(attributes).map(([key, value]) => ` ${key}="${escapeXml(String(value))}"`);
  return `<${name}${pairs.join('')}${children.length > 0 ? `>\n${children.join('\n')}\n</${name}>` : '/>'}`;
}
