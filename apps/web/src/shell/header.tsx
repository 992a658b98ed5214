import { Badge, Group, useComputedColorScheme, useMantineColorScheme } from '@mantine/core';
import { Braces, LogOut, Moon, Sun } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { graphql } from '../api/graphql.ts';
import { useAsyncAction } from '../api/use-async-action.ts';
import { useGraphqlQuery } from '../api/use-graphql-query.ts';
import { IconButton } from '../ui/icon-button.tsx';
import { useSession } from '../workspace/session.ts';
import { Logo } from './logo.tsx';
import { QueryDrawer } from './query-drawer.tsx';
import styles from './shell.module.css';

const SERVER = graphql(`query Server { server { needsToken } }`);

export function Header({ children, tabs }: { children?: ReactNode; tabs?: ReactNode }): ReactNode {
  const { canWrite, signOut } = useSession();
  const { data } = useGraphqlQuery(SERVER, {});
  const { runAction } = useAsyncAction();
  const { toggleColorScheme } = useMantineColorScheme();
  const isDark = useComputedColorScheme() === 'dark';
  const [isDrawerOpen, setIsDrawerOpen] = useState(false);
  return (
    <header className={styles.header}>
      <div className={styles.bar}>
        <Logo />
        {children}
        <Group gap={4} ml="auto" wrap="nowrap" flex="none">
          {!canWrite && (
            <Badge variant="default" tt="none">
              Read only
            </Badge>
          )}
          <IconButton label="Show the GraphQL behind this view" icon={Braces} onClick={() => setIsDrawerOpen(true)} />
          <IconButton
            label={isDark ? 'Light theme' : 'Dark theme'}
            icon={isDark ? Sun : Moon}
            onClick={toggleColorScheme}
          />
          {data?.server.needsToken && <IconButton label="Sign out" icon={LogOut} onClick={() => runAction(signOut)} />}
        </Group>
      </div>
      {tabs}
      {isDrawerOpen && <QueryDrawer onClose={() => setIsDrawerOpen(false)} />}
    </header>
  );
}
