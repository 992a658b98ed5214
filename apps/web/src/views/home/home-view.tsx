'use client';

import { Container, SimpleGrid, Stack, Text, Title } from '@mantine/core';
import { useRouter } from 'next/navigation';
import type { ReactNode } from 'react';
import { graphql } from '../../api/graphql.ts';
import { useGraphqlQuery } from '../../api/use-graphql-query.ts';
import { Header } from '../../shell/header.tsx';
import { TableUpload } from '../../table/table-upload.tsx';
import { QueryBoundary } from '../../ui/states.tsx';
import { useSession } from '../../workspace/session.ts';
import { buildViewHref } from '../../workspace/workspace.ts';
import { DATASET_TILE, DatasetTile } from './dataset-tile.tsx';
import { PasteTable } from './paste-table.tsx';
import { SourcePicker } from './source-picker.tsx';

const DATASETS = graphql(`query Datasets { datasets { ...DatasetTile } }`, [DATASET_TILE]);

export function HomeView(): ReactNode {
  const result = useGraphqlQuery(DATASETS, {});
  const { canWrite } = useSession();
  const router = useRouter();
  const openSetup = (dataset: string): void => router.push(buildViewHref('setup', { dataset }));
  const names = result.data?.datasets.map(({ name }) => name) ?? [];
  return (
    <>
      <Header />
      <Container component="main" size={1000} px={24} py={56}>
        <Stack gap={32}>
          <div>
            <Title order={1} fz="var(--font-display)" lts="-0.02em">
              Who ends up with which outcome?
            </Title>
            <Text c="dimmed" size="lg" mt={8} maw={640}>
              Bring a table and pick a column. Leafwise finds the groups that differ, and tells you how sure to be.
            </Text>
          </div>
          {canWrite && (
            <TableUpload
              title="Drop a table here"
              existingNames={names}
              onCreated={openSetup}
              renderAlternative={(addFiles) => <PasteTable onFiles={addFiles} />}
            />
          )}
          {canWrite && <SourcePicker existingNames={names} onCreated={openSetup} />}
          <QueryBoundary result={result}>
            {({ datasets }) => (
              <Stack gap={32}>
                {[false, true].map((isSample) => {
                  const sectionDatasets = datasets.filter((dataset) => dataset.isSample === isSample);
                  const title = isSample ? 'Samples' : 'Your datasets';
                  return (
                    sectionDatasets.length > 0 && (
                      <section key={title}>
                        <Title order={2} mb="sm">
                          {title}
                        </Title>
                        <SimpleGrid cols={{ base: 1, xs: 2, md: 3 }}>
                          {sectionDatasets.map((dataset) => (
                            <DatasetTile key={dataset.name} dataset={dataset} />
                          ))}
                        </SimpleGrid>
                      </section>
                    )
                  );
                })}
              </Stack>
            )}
          </QueryBoundary>
        </Stack>
      </Container>
    </>
  );
}
