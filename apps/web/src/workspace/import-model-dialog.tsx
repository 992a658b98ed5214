import type { ImportOptions, ModelOrigin } from '@leafwise/tree-core';
import { LIBRARY_NAMES } from '@leafwise/tree-core/internal';
import { MultiSelect, Select, Stack, TagsInput } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { FormDialog } from '../ui/dialogs.tsx';
import { useWorkspace } from './workspace.ts';

interface ImportModelDialogProps {
  readonly library: ModelOrigin['library'];
  readonly onImport: (options: ImportOptions) => Promise<void>;
  readonly onClose: () => void;
}

/** Asks for the names that the model file of another library does not have. */
export function ImportModelDialog({ library, onImport, onClose }: ImportModelDialogProps): ReactNode {
  const { dataset, scope } = useWorkspace();
  const [target, setTarget] = useState(scope.target);
  const [features, setFeatures] = useState<string[]>([]);
  const [classes, setClasses] = useState<string[]>([]);
  const names = dataset.columns.map(({ name }) => name);
  const options = {
    ...(target !== null && { target }),
    ...(features.length > 0 && { features }),
    ...(classes.length > 0 && { classes }),
  };
  return (
    <FormDialog
      title={`Import a model from ${LIBRARY_NAMES[library]}`}
      submitLabel="Import"
      onSubmit={() => onImport(options)}
      onClose={onClose}
    >
      <Stack gap="sm">
        <Select
          label="Column that it predicts"
          description="Leave it empty if this table has only rows to score."
          searchable
          clearable
          clearButtonProps={{ 'aria-label': 'Clear the column' }}
          data={names}
          value={target}
          onChange={setTarget}
        />
        <MultiSelect
          label="Features, in the model’s order"
          description="Needed only if the file does not name them."
          searchable
          data={names.filter((name) => name !== target)}
          value={features}
          onChange={setFeatures}
        />
        <TagsInput
          label="Classes, in the model’s order"
          description="Needed only if the file numbers them in another order than that of their sorted labels."
          splitChars={[]}
          value={classes}
          onChange={setClasses}
        />
      </Stack>
    </FormDialog>
  );
}
