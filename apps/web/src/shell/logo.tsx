import Link from 'next/link';
import type { ReactNode } from 'react';
import styles from './shell.module.css';

export function Logo(): ReactNode {
  return (
    <Link href="/" className={styles.logo} aria-label="Leafwise home">
      <i />
      <span>Leafwise</span>
    </Link>
  );
}
