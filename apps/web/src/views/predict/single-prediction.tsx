import { formatCount } from '@leafwise/tree-core/internal';
import { Box, List, SimpleGrid, Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { graphql } from '../../api/graphql.ts';
import { useModelQuery } from '../../api/use-graphql-query.ts';
import { useTaskRenderer } from '../../task/renderers.ts';
import { HighlightedTree } from '../../tree/highlighted-tree.tsx';
import { TreeLoader } from '../../tree/tree-page.tsx';
import { formatCell } from '../../ui/format.ts';
import { ColumnLayout, Panel } from '../../ui/layout.tsx';
import { NoticeList, QueryBoundary } from '../../ui/states.tsx';
import type { Model } from '../../workspace/workspace.ts';
import { BayesSteps } from './bayes-steps.tsx';
import { Contributions } from './contributions.tsx';
import styles from './predict.module.css';
import { PredictionForm } from './prediction-form.tsx';
import { Reasons } from './reasons.tsx';
import { usePredictionInput } from './use-prediction-input.ts';

const PREDICT = graphql(`
  query Predict($model: ID!, $values: [ColumnValue!]) {
    model(id: $model) {
      predict(values: $values) {
        prediction estimates notices
        explanation { leaves { id description prediction rowCount rate low high } alternatives { prediction estimates changes { description } } }
        bayesSteps { label product probability factors { column value formula } }
      }
    }
  }
`);

export function SinglePrediction({ model }: { model: Model }): ReactNode {
  const [input, setInput] = usePredictionInput();
  const values = [...input].map(([column, value]) => ({ column, value }));
  const result = useModelQuery(PREDICT, model, { values });
  const output = result.data?.model.predict;
  const { leaves, alternatives = [] } = output?.explanation ?? {};
  const { name } = model.target;
  const { Estimates, hasProbabilities, formatEstimate, getOutputIndex, prediction: wording } = useTaskRenderer();
  const {
    title = `Predicted ${name}`,
    format = formatCell,
    rateName = 'mean',
    formatRate = formatEstimate,
  } = wording ?? {};
  const [leaf] = leaves?.length === 1 ? leaves : [];
  const leafDescription =
    leaves &&
    (leaves.length === 1
      ? `The leaf: ${leaves[0].description}.`
      : `A blend of the ${formatCount(leaves.length, 'leaf', 'leaves')} that it could still reach.`);
  return (
    <div className={styles.layout}>
      <PredictionForm model={model} values={input} onChange={setInput} />
      <div className={styles.results}>
        <Box className={styles.prediction} tabIndex={0}>
          <Panel title={title} hint={leafDescription ?? 'An empty field counts as a missing value.'}>
            <QueryBoundary result={result} height={64}>
              {({ model: { predict } }) => (
                <Stack gap="xs">
                  <SimpleGrid cols={{ base: 1, xs: 2 }}>
                    <Text
                      fz="var(--font-display)"
                      fw={600}
                      lh={1.2}
                      role="status"
                      data-testid="prediction"
                      style={{ overflowWrap: 'anywhere' }}
                    >
                      {format(predict.prediction)}
                    </Text>
                    {(hasProbabilities || wording) && <Estimates target={model.target} estimates={predict.estimates} />}
                  </SimpleGrid>
                  {leaf && leaf.rate !== null && (
                    <Text size="sm" c="dimmed" data-testid="leaf-statistics">
                      The leaf has {formatCount(leaf.rowCount, 'training row')}:{' '}
                      {hasProbabilities ? formatCell(leaf.prediction) : rateName} {formatRate(leaf.rate)}
                      {leaf.low !== null &&
                        leaf.high !== null &&
                        ` (95% interval ${formatRate(leaf.low)} to ${formatRate(leaf.high)})`}
                      .
                    </Text>
                  )}
                  <NoticeList notices={predict.notices} />
                </Stack>
              )}
            </QueryBoundary>
          </Panel>
        </Box>
        {model.kind === 'tree' && (
          <Panel title="Its path through the tree">
            <TreeLoader model={model}>
              {(tree) => <HighlightedTree tree={tree} leaves={values.length > 0 ? leaves : undefined} height={480} />}
            </TreeLoader>
          </Panel>
        )}
        {output && values.length > 0 && <Reasons model={model} values={values} />}
        {output?.bayesSteps && <BayesSteps steps={output.bayesSteps} />}
        {output && model.kind !== 'bayes' && values.length > 0 && (
          <ColumnLayout>
            <Contributions model={model} values={values} prediction={output.prediction} estimates={output.estimates} />
            {alternatives.length > 0 && (
              <Panel title="What would change it" hint="The smallest changes that lead to another prediction.">
                <List spacing={6}>
                  {alternatives.map(({ prediction, estimates, changes }) => {
                    const description = changes.map((change) => change.description).join(' and ');
                    const probability = formatEstimate(estimates[getOutputIndex(model.target, prediction)]);
                    return (
                      <List.Item key={description} style={{ overflowWrap: 'anywhere' }}>
                        <b>{format(prediction)}</b>
                        {hasProbabilities && ` (${probability})`} if {description}
                      </List.Item>
                    );
                  })}
                </List>
              </Panel>
            )}
          </ColumnLayout>
        )}
      </div>
    </div>
  );
}
