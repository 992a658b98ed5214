import { Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import { CodeBlock } from '../../ui/code-block.tsx';
import { formatNumber, formatPercent } from '../../ui/format.ts';
import { Panel, Section } from '../../ui/layout.tsx';

interface ClassSteps {
  readonly label: string;
  readonly product: number;
  readonly probability: number;
  readonly factors: readonly { readonly formula: string }[];
}

const MAX_CLASSES = 6;

export function BayesSteps({ steps }: { steps: readonly ClassSteps[] }): ReactNode {
  return (
    <Panel
      title="The arithmetic"
      hint="For each class, its prior is multiplied by the likelihood of every known value. Its probability is its share of all the products."
    >
      <Stack>
        {steps
          .toSorted((a, b) => b.probability - a.probability)
          .slice(0, MAX_CLASSES)
          .map(({ label, product, probability, factors }) => (
            <Section key={label} title={`${label}: ${formatPercent(probability)}`}>
              <CodeBlock
                label={`arithmetic of ${label}`}
                text={[...factors.map(({ formula }) => formula), `Product = ${formatNumber(product)}`].join('\n')}
              />
            </Section>
          ))}
      </Stack>
    </Panel>
  );
}
