/// <reference path="../untyped-modules.d.ts" />
import { Parser } from 'saxen';

export interface XmlVisitor {
  /** The attribute values are not decoded. */
  readonly open?: (name: string, getAttributes: () => Record<string, string>, decode: (text: string) => string) => void;
  readonly close?: (name: string) => void;
  readonly text?: (text: string) => void;
}

function removePrefix(name: string): string {
  return name.slice(name.indexOf(':') + 1);
}

/** Visits the elements by their names without a namespace prefix. Throws if the XML is malformed. */
export function visitXml(xml: string, { open, close, text }: XmlVisitor): void {
  if (xml === '') return;
  new Parser()
    .on('openTag', (name, getAttributes, decode) => open?.(removePrefix(name), getAttributes, decode))
    .on('closeTag', (name) => close?.(removePrefix(name)))
    .on('text', (value, decode) => text?.(decode(value)))
    .on('cdata', (value) => text?.(value))
    .parse(xml);
}

/** The decoded attributes of each element `name`, within `parent` if that is given. */
export function listElements(xml: string, name: string, parent?: string): Record<string, string | undefined>[] {
  const elements: Record<string, string>[] = [];
  let isInScope = parent === undefined;
  visitXml(xml, {
    open(element, getAttributes, decode) {
      isInScope ||= element === parent;
      if (element !== name || !isInScope) return;
      elements.push(
        Object.fromEntries(Object.entries(getAttributes()).map(([key, value]) => [removePrefix(key), decode(value)])),
      );
    },
    close(element) {
      isInScope &&= element !== parent;
    },
  });
  return elements;
}

/** Replaces the `_x000D_` escapes of characters that XML cannot hold. */
export function unescapeCellText(text: string): string {
  return text.replace(/_x([\dA-F]{4})_/gi, (_, code: string) => String.fromCharCode(Number.parseInt(code, 16)));
}
