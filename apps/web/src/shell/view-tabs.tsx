import {
  Filter,
  Gauge,
  History,
  Lightbulb,
  type LucideIcon,
  Megaphone,
  Network,
  Share2,
  Sprout,
  SquareFunction,
  Table2,
  Target,
} from 'lucide-react';
import Link from 'next/link';
import { usePathname, useSearchParams } from 'next/navigation';
import { type ReactNode, useState } from 'react';
import { useWorkspace, type View } from '../workspace/workspace.ts';
import styles from './shell.module.css';

/** The URL parameters that Segments last had with this dataset and model. Empty while Segments is open. */
function useLastSegmentsParameters(isOpen: boolean): Record<string, string> {
  const { dataset, model } = useWorkspace();
  const search = useSearchParams().toString();
  const owner = `${dataset.id} ${model?.id}`;
  const [last, setLast] = useState({ owner, search: '' });
  if (isOpen && (last.search !== search || last.owner !== owner)) setLast({ owner, search });
  if (isOpen || last.owner !== owner) return {};
  return Object.fromEntries(
    [...new URLSearchParams(last.search)].filter(([key]) => key !== 'dataset' && key !== 'class'),
  );
}

export function ViewTabs(): ReactNode {
  const { getViewHref, model } = useWorkspace();
  const path = usePathname();
  const segmentsParameters = useLastSegmentsParameters(path === '/segments');
  const activePath = path === '/setup' ? '/data' : path;
  const tabs: [View, string, LucideIcon][] = [
    ['data', 'Data', Table2],
    ['prepare', 'Prepare', SquareFunction],
    ['findings', 'Findings', Lightbulb],
    ['tree', model && model.kind !== 'tree' ? 'Model' : 'Tree', Network],
    ['segments', 'Segments', Filter],
    ['grow', 'Grow by hand', Sprout],
    ['evaluate', 'Evaluate', Gauge],
    ['predict', 'Predict', Target],
    ['campaign', 'Campaign', Megaphone],
    ['drift', 'Then and now', History],
    ['share', 'Share', Share2],
  ];
  return (
    <nav className={styles.tabs} aria-label="Views">
      {tabs.map(([view, title, Icon]) => (
        <Link
          key={view}
          href={getViewHref(view, view === 'segments' ? segmentsParameters : {})}
          aria-current={activePath === `/${view}` ? 'page' : undefined}
        >
          <Icon size={15} />
          {title}
        </Link>
      ))}
    </nav>
  );
}
