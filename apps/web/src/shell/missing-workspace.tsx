import { usePathname, useRouter, useSearchParams } from 'next/navigation';
import { type ReactNode, useEffect, useEffectEvent } from 'react';
import { useGraphqlQuery } from '../api/use-graphql-query.ts';
import { RENAMED_DATASET } from '../workspace/renamed-dataset.ts';
import { Header } from './header.tsx';
import { NotFoundPage } from './not-found-page.tsx';

/** Redirects a link that has a dataset's former name. Shows `reason` if the dataset or the model is gone. */
export function MissingWorkspace({ name, reason }: { name: string; reason: string }): ReactNode {
  const [router, path, parameters] = [useRouter(), usePathname(), useSearchParams()];
  const { data, isFetching } = useGraphqlQuery(RENAMED_DATASET, { name }, { revalidate: true });

  const modelId = parameters.get('model');
  const renamed = isFetching ? undefined : data?.renamedDataset;
  const isMoved =
    renamed && renamed.name !== name && (modelId === null || renamed.models.some(({ id }) => id === modelId));
  const newName = isMoved ? renamed.name : null;
  const redirect = useEffectEvent((dataset: string) => {
    router.replace(`${path}?${new URLSearchParams({ ...Object.fromEntries(parameters), dataset })}`);
  });
  useEffect(() => void (newName !== null && redirect(newName)), [newName]);
  return isFetching || isMoved ? <Header /> : <NotFoundPage reason={reason} />;
}
