import { Button, Modal } from '@mantine/core';
import { RefreshCw } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { Model } from '../workspace/workspace.ts';
import { useTraining } from './use-training.tsx';

/** Trains `model` again on the current table, and opens the new model. */
export function RetrainButton({ model }: { model: Model }): ReactNode {
  const [isOpen, setIsOpen] = useState(false);
  const training = useTraining(() => setIsOpen(false));
  return (
    <>
      <Button
        variant="light"
        flex="none"
        leftSection={<RefreshCw size={15} />}
        title="The dataset has changed. Train a new model with the same settings."
        onClick={() => {
          setIsOpen(true);
          if (!training.isPending) training.retrain(model.id);
        }}
      >
        Retrain
      </Button>
      {isOpen && (
        <Modal opened title={`Retrain “${model.name}”`} onClose={() => setIsOpen(false)}>
          {training.status}
        </Modal>
      )}
    </>
  );
}
