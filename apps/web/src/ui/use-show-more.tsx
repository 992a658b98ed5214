import { Button } from '@mantine/core';
import { type ReactNode, useState } from 'react';

const MIN_INCREMENT = 48;

/** Returns the visible prefix of `items`, and a "Show more" button while some are hidden. */
export function useShowMore<Item>(items: readonly Item[], initialCount: number): [Item[], ReactNode] {
  const [limit, setLimit] = useState(initialCount);
  const showMoreButton = items.length > limit && (
    <Button variant="subtle" size="xs" mt="xs" onClick={() => setLimit(limit + Math.max(initialCount, MIN_INCREMENT))}>
      Show more ({(items.length - limit).toLocaleString('en')} left)
    </Button>
  );
  return [items.slice(0, limit), showMoreButton];
}
