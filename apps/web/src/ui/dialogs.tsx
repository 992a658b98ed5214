import { Button, Group, Modal, Text, TextInput } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { useAsyncAction } from '../api/use-async-action.ts';

interface DialogProps {
  readonly title: string;
  readonly onClose: () => void;
}

interface FormDialogProps extends DialogProps {
  readonly submitLabel: string;
  readonly color?: string;
  readonly onSubmit: () => Promise<unknown>;
  readonly children: ReactNode;
}

/** Closes when `onSubmit` resolves. */
export function FormDialog({ title, submitLabel, color, onSubmit, onClose, children }: FormDialogProps): ReactNode {
  const { runAction, isPending } = useAsyncAction();
  return (
    <Modal opened title={title} onClose={onClose}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          event.stopPropagation();
          runAction(() => onSubmit().then(onClose));
        }}
      >
        {children}
        <Group justify="flex-end" mt="lg" gap="xs">
          <Button variant="default" onClick={onClose}>
            Cancel
          </Button>
          <Button type="submit" color={color} loading={isPending}>
            {submitLabel}
          </Button>
        </Group>
      </form>
    </Modal>
  );
}

interface NameDialogProps extends DialogProps {
  readonly initialValue: string;
  readonly onSave: (name: string) => Promise<unknown>;
}

export function NameDialog({ initialValue, onSave, ...dialogProps }: NameDialogProps): ReactNode {
  const [name, setName] = useState(initialValue);
  return (
    <FormDialog {...dialogProps} submitLabel="Save" onSubmit={() => onSave(name)}>
      <TextInput label="Name" data-autofocus value={name} onChange={(event) => setName(event.target.value)} />
    </FormDialog>
  );
}

interface DeleteDialogProps extends DialogProps {
  readonly onDelete: () => Promise<unknown>;
  readonly children: ReactNode;
}

export function DeleteDialog({ onDelete, children, ...dialogProps }: DeleteDialogProps): ReactNode {
  return (
    <FormDialog {...dialogProps} submitLabel="Delete" color="#b3261e" onSubmit={onDelete}>
      <Text>{children} This cannot be undone.</Text>
    </FormDialog>
  );
}
