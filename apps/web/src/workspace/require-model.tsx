import { Button } from '@mantine/core';
import { Sprout } from 'lucide-react';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { EmptyState } from '../ui/states.tsx';
import { ImportModelButton } from './import-model-button.tsx';
import { type Model, useWorkspace } from './workspace.ts';

export function NoModel(): ReactNode {
  const { getViewHref, model } = useWorkspace();
  const actions = (
    <>
      <Button component={Link} href={getViewHref('setup')}>
        Choose an outcome
      </Button>
      <ImportModelButton>Import a model</ImportModelButton>
    </>
  );
  return (
    <EmptyState icon={Sprout} title={model ? 'No outcome for this table' : 'No tree yet'} action={actions}>
      {model && `“${model.name}” explains ${model.target.name}, which the table does not have in that form. `}
      Choose the column that you want to explain, and Leafwise grows {model ? 'a' : 'the first'} tree for it.
    </EmptyState>
  );
}

export function RequireModel({ children }: { children: (model: Model) => ReactNode }): ReactNode {
  const { model } = useWorkspace();
  return model ? children(model) : <NoModel />;
}
