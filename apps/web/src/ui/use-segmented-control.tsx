import { SegmentedControl } from '@mantine/core';
import { parseAsStringLiteral, useQueryState } from 'nuqs';
import type { ReactNode } from 'react';

/** Returns the selected key and its control. The key is stored in the URL and defaults to the first of `titles`. */
export function useSegmentedControl<Key extends string>(
  parameter: string,
  label: string,
  titles: Readonly<Record<Key, string>>,
  size: 'xs' | 'sm' = 'sm',
  onChange?: (key: Key) => void,
): [Key, ReactNode] {
  const keys = Object.keys(titles) as Key[];
  const parser = parseAsStringLiteral(keys).withDefault(keys[0]).withOptions({ history: 'push' });
  const [choice, setChoice] = useQueryState(parameter, parser);
  const control = (
    <SegmentedControl
      aria-label={label}
      size={size}
      value={choice}
      onChange={(key) => {
        setChoice(key as Key);
        onChange?.(key as Key);
      }}
      data={keys.map((value) => ({ value, label: titles[value] }))}
      withItemsBorders={false}
      bg="light-dark(#e9ece8, #252c2a)"
    />
  );
  return [choice, control];
}
