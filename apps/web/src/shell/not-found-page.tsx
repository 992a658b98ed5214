'use client';

import { Button } from '@mantine/core';
import { Compass } from 'lucide-react';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { EmptyState } from '../ui/states.tsx';
import { Header } from './header.tsx';

export function NotFoundPage({ reason = 'No page exists at this URL.' }: { reason?: string }): ReactNode {
  const homeLink = (
    <Button component={Link} href="/">
      See all datasets
    </Button>
  );
  return (
    <>
      <Header />
      <main>
        <EmptyState icon={Compass} title="Nothing here" action={homeLink}>
          {reason}
        </EmptyState>
      </main>
    </>
  );
}
