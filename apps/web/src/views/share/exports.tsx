import { Group, Image, Stack, Tabs, Text, TextInput } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import { parseAsInteger, parseAsStringLiteral, useQueryState } from 'nuqs';
import type { ReactNode } from 'react';
import { graphql, type Options } from '../../api/graphql.ts';
import { useModelQuery } from '../../api/use-graphql-query.ts';
import { DIALECTS } from '../../segment/sql-dialects.ts';
import { useSelectedClass } from '../../task/renderers.ts';
import { CodeBlock } from '../../ui/code-block.tsx';
import { DownloadButton } from '../../ui/download-button.tsx';
import { Panel } from '../../ui/layout.tsx';
import { NumberField } from '../../ui/number-field.tsx';
import { Notice, NoticeList, QueryBoundary } from '../../ui/states.tsx';
import { useSegmentedControl } from '../../ui/use-segmented-control.tsx';
import type { Model } from '../../workspace/workspace.ts';

const EXPORT_URL = graphql(
  `query ExportUrl($model: ID!, $options: ExportOptions) { model(id: $model) { exportUrl(options: $options) exportNotices(options: $options) } }`,
);
const EXPORT = graphql(
  `query Export($model: ID!, $options: ExportOptions) { model(id: $model) { export(options: $options) } }`,
);

const FORMATS = {
  rules: { title: 'Rules', extension: 'txt', description: 'One rule for each leaf, in words.' },
  sql: { title: 'SQL', extension: 'sql', description: 'One SELECT that adds the prediction and probabilities.' },
  python: { title: 'Python', extension: 'py', description: 'A function with no dependencies.' },
  typescript: { title: 'TypeScript', extension: 'ts', description: 'A function with no dependencies.' },
  pmml: { title: 'PMML', extension: 'pmml', description: 'The XML standard that scoring engines read.' },
  onnx: { title: 'ONNX', extension: 'onnx', description: 'For any ONNX runtime.' },
  svg: { title: 'SVG', extension: 'svg', description: 'A picture of the whole tree.' },
  dot: { title: 'Graphviz', extension: 'dot', description: 'The tree in the DOT language.' },
  mermaid: { title: 'Mermaid', extension: 'mmd', description: 'A diagram to paste into Markdown.' },
};

type Format = keyof typeof FORMATS;

const FORMAT_KEYS = Object.keys(FORMATS) as Format[];
const MAX_PREVIEW_LEAVES = 2000;

function Preview({ model, format, options }: { model: Model; format: Format; options: Options }): ReactNode {
  const treeCount = options.member === undefined ? 1 : (model.memberCount ?? 1);
  const isLarge = (model.leafCount ?? 0) / treeCount > MAX_PREVIEW_LEAVES;
  const result = useModelQuery(EXPORT, model, { options }, isLarge || format === 'onnx');
  if (format === 'onnx') return <Notice>This is a binary format, so there is nothing to preview.</Notice>;
  if (isLarge) return <Notice>This model is too large to preview. Download it to see it.</Notice>;
  return (
    <QueryBoundary result={result} height={320}>
      {({ model: { export: text } }) =>
        format === 'svg' ? (
          <Image
            src={`data:image/svg+xml,${encodeURIComponent(text)}`}
            alt="The tree"
            mah={520}
            fit="contain"
            radius="md"
            bg="white"
          />
        ) : (
          <CodeBlock label="export" text={text} wrap={format === 'rules'} maxHeight={460} />
        )
      }
    </QueryBoundary>
  );
}

export function Exports({ model }: { model: Model }): ReactNode {
  const [format, setFormat] = useQueryState(
    'format',
    parseAsStringLiteral(FORMAT_KEYS)
      .withDefault(model.kind === 'tree' ? 'rules' : 'sql')
      .withOptions({ history: 'push' }),
  );
  const [dialect, dialectControl] = useSegmentedControl('dialect', 'Database', DIALECTS, 'xs');
  const [tableInput, setTableInput] = useQueryState('table', { defaultValue: '' });
  const [table] = useDebouncedValue(tableInput, 200);
  const classLabel = useSelectedClass(model.target);
  const [treeNumber, setTreeNumber] = useQueryState('member', parseAsInteger.withDefault(1));
  const isPicture = ['svg', 'dot', 'mermaid'].includes(format);
  const memberCount = isPicture ? model.memberCount : null;
  const options: Options = {
    format,
    ...(format === 'sql' && { dialect, table: table || undefined }),
    ...(isPicture && { class: classLabel }),
    ...(memberCount && { member: Math.max(1, Math.min(memberCount, treeNumber)) - 1 }),
  };
  const urlResult = useModelQuery(EXPORT_URL, model, { options });
  const { title, extension, description } = FORMATS[format];
  return (
    <Panel
      title="Exports"
      hint="Each gives exactly the model’s predictions. A format that cannot represent the model reports why."
    >
      <Tabs value={format} onChange={(key) => setFormat(key as Format)}>
        <Tabs.List>
          {FORMAT_KEYS.map((key) => (
            <Tabs.Tab key={key} value={key}>
              {FORMATS[key].title}
            </Tabs.Tab>
          ))}
        </Tabs.List>
        <Tabs.Panel value={format} pt="md">
          <Stack gap="sm">
            <Group gap="xs">
              <Text c="dimmed" flex="1 1 240px">
                {description}
              </Text>
              {memberCount ? (
                <NumberField
                  size="xs"
                  w={120}
                  aria-label="Tree number"
                  leftSection="Tree"
                  leftSectionWidth={44}
                  min={1}
                  max={memberCount}
                  isInteger
                  value={treeNumber}
                  onChange={(value) => value !== undefined && setTreeNumber(value)}
                />
              ) : null}
              {format === 'sql' && dialectControl}
              {format === 'sql' && (
                <TextInput
                  size="xs"
                  aria-label="Table"
                  leftSection="Table"
                  leftSectionWidth={50}
                  placeholder="data"
                  value={tableInput}
                  onChange={({ target }) => setTableInput(target.value)}
                />
              )}
              <DownloadButton
                size="xs"
                url={urlResult.data?.model.exportUrl ?? ''}
                disabled={!urlResult.data || urlResult.isFetching || tableInput !== table}
                filename={`${model.name}.${extension}`}
              >
                Download {title}
              </DownloadButton>
            </Group>
            <NoticeList notices={urlResult.data?.model.exportNotices ?? []} />
            <Preview key={format} model={model} format={format} options={options} />
          </Stack>
        </Tabs.Panel>
      </Tabs>
    </Panel>
  );
}
