import { type Algorithm, optionApplies } from '@leafwise/tree-core';
import { filterApplicableOptions, OUTCOME_OPTIONS } from '@leafwise/tree-core/internal';
import { Button, Group, Modal, Select, SimpleGrid, Stack, TextInput } from '@mantine/core';
import { ChevronDown, ChevronUp } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { Options } from '../api/graphql.ts';
import { useGraphqlQuery } from '../api/use-graphql-query.ts';
import { OPTION_SPECS, OptionFields } from '../ui/option-fields.tsx';
import { useWorkspace } from '../workspace/workspace.ts';
import { getLearnerName, getLearnerSummary } from './learners.ts';
import { MonotonicFields } from './monotonic-fields.tsx';
import type { Analysis } from './outcome-fields.tsx';
import { OutcomeFields } from './outcome-fields.tsx';
import { useTraining } from './use-training.tsx';

const BASIC_OPTIONS = new Set(['ignore', 'maxDepth', 'minLeaf', 'maxLeaves', 'significance']);
/** These have their own controls; `ordinal` is set on the dataset. */
const CUSTOM_OPTIONS = new Set(['algorithm', 'ordinal', 'monotonic', ...Object.keys(OUTCOME_OPTIONS)]);

export function TrainingDialog({ query: initialQuery, onClose }: { query: string; onClose: () => void }): ReactNode {
  const { dataset, scope } = useWorkspace();
  const [target, setTarget] = useState(scope.target);
  const [selectedAlgorithm, setAlgorithm] = useState<Algorithm>('auto');
  const [analysis, setAnalysis] = useState<Analysis>(
    scope.task === 'treatment' || scope.task === 'survival' ? scope.task : 'outcome',
  );
  const algorithm = analysis === 'outcome' ? selectedAlgorithm : 'auto';
  const [options, setOptions] = useState<Options>({ ...scope.outcome, weight: dataset.weight ?? undefined });
  const [query, setQuery] = useState(initialQuery);
  const [name, setName] = useState('');
  const [isExpanded, setIsExpanded] = useState(false);
  const training = useTraining(onClose);
  const specs = useGraphqlQuery(OPTION_SPECS, { group: 'learner' }).data?.options;
  const algorithms = specs?.find(({ key }) => key === 'algorithm')?.choices ?? [algorithm];
  const learnerOptions = { ...options, algorithm };
  const isComplete = target !== null && (analysis === 'outcome' || (options.treatment ?? options.event) !== undefined);
  const isBasic = (key: string): boolean => BASIC_OPTIONS.has(key) || (key === 'weight' && dataset.weight !== null);
  // An empty `weight` disables the dataset's default.
  const noWeight = dataset.weight === null ? undefined : '';
  const weight = options.weight === target ? noWeight : (options.weight ?? noWeight);
  const columns = dataset.columns.map((column) => column.name);
  const choices = { ignore: columns, include: columns, weight: columns, groupColumn: columns, timeColumn: columns };
  const fieldsProps = { group: 'learner', values: options, choices, onChange: setOptions } as const;
  return (
    <Modal opened onClose={onClose} title="New model" size={680}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          // Values entered for another learner are hidden, so they must not be sent.
          if (target !== null)
            training.start({
              target,
              options: { ...filterApplicableOptions(learnerOptions), weight },
              query: query || undefined,
              name: name || undefined,
            });
        }}
      >
        <Stack>
          <SimpleGrid cols={{ base: 1, xs: 2 }}>
            <Select
              label="Outcome"
              placeholder="Choose a column"
              searchable
              data={columns}
              value={target}
              onChange={(name) => {
                setTarget(name);
                setOptions({ ...options, class: undefined, horizon: undefined });
              }}
            />
            <Select
              label="Learner"
              description={getLearnerSummary(algorithm)}
              inputWrapperOrder={['label', 'input', 'description']}
              maxDropdownHeight={340}
              data={algorithms.map((value) => ({ value, label: getLearnerName(value) }))}
              value={algorithm}
              disabled={analysis !== 'outcome'}
              onChange={(value) => value && setAlgorithm(value as Algorithm)}
            />
            <TextInput
              label="Only these rows"
              placeholder="All rows"
              value={query}
              onChange={(event) => setQuery(event.target.value)}
            />
            <TextInput
              label="Name"
              placeholder="Automatic"
              value={name}
              onChange={(event) => setName(event.target.value)}
            />
          </SimpleGrid>
          {!dataset.isAttached && (
            <OutcomeFields
              target={target}
              analysis={analysis}
              values={options}
              onChange={(selected, values) => {
                setAnalysis(selected);
                setOptions(values);
              }}
            />
          )}
          <OptionFields {...fieldsProps} isVisible={(key) => isBasic(key) && optionApplies(key, learnerOptions)} />
          {isExpanded && optionApplies('monotonic', learnerOptions) && (
            <MonotonicFields target={target} values={options} onChange={setOptions} />
          )}
          {isExpanded && (
            <OptionFields
              {...fieldsProps}
              isVisible={(key) => !CUSTOM_OPTIONS.has(key) && !isBasic(key) && optionApplies(key, learnerOptions)}
            />
          )}
          {training.status}
          <Group justify="space-between">
            <Button
              variant="subtle"
              px="xs"
              aria-expanded={isExpanded}
              rightSection={isExpanded ? <ChevronUp size={14} /> : <ChevronDown size={14} />}
              onClick={() => setIsExpanded(!isExpanded)}
            >
              {isExpanded ? 'Fewer settings' : 'All settings'}
            </Button>
            <Button type="submit" disabled={!isComplete} loading={training.isPending}>
              Train
            </Button>
          </Group>
        </Stack>
      </form>
    </Modal>
  );
}
