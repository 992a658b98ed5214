import type { ImportOptions, ModelOrigin } from '@leafwise/tree-core';
import { detectModelLibrary } from '@leafwise/tree-core/internal';
import { Button, FileButton } from '@mantine/core';
import { type ReactNode, useRef, useState } from 'react';
import { useAsyncAction } from '../api/use-async-action.ts';
import { useUpload } from '../api/use-upload.ts';
import { createUniqueName, getFileStem } from '../ui/unique-name.ts';
import { ImportModelDialog } from './import-model-dialog.tsx';
import { useSession } from './session.ts';
import { useOpenModel } from './use-open-model.ts';
import { useWorkspace } from './workspace.ts';

/** Enough to tell the format of a file. */
const HEAD_BYTES = 4096;

/** Uploads a model file into the dataset, names the model after the file, and opens it. */
export function ImportModelButton({ children }: { children: ReactNode }): ReactNode {
  const { dataset } = useWorkspace();
  const { canWrite } = useSession();
  const { uploadFile } = useUpload();
  const { runAction, isPending } = useAsyncAction();
  const openModel = useOpenModel('tree');
  const resetRef = useRef<() => void>(null);
  const [foreignFile, setForeignFile] = useState<{ file: File; library: ModelOrigin['library'] } | null>(null);
  if (!canWrite) return null;

  async function uploadModel(file: File, options: ImportOptions = {}): Promise<void> {
    const name = createUniqueName(
      getFileStem(file.name),
      dataset.models.map((model) => model.name),
    );
    openModel(
      (await uploadFile<{ id: string }>('/upload/model', { ...options, dataset: dataset.name, name }, file)).id,
    );
  }
  async function openFile(file: File): Promise<void> {
    // Without a reset, choosing the same file again after a refusal fires no event.
    resetRef.current?.();
    const library = detectModelLibrary(new Uint8Array(await file.slice(0, HEAD_BYTES).arrayBuffer()));
    if (library) setForeignFile({ file, library });
    else await uploadModel(file);
  }
  return (
    <>
      <FileButton
        resetRef={resetRef}
        inputProps={{ 'aria-label': 'Model file' }}
        onChange={(file) => file && runAction(() => openFile(file))}
      >
        {(props) => (
          <Button
            {...props}
            variant="default"
            loading={isPending}
            title="A Leafwise, LightGBM, XGBoost or ONNX model file"
          >
            {children}
          </Button>
        )}
      </FileButton>
      {foreignFile && (
        <ImportModelDialog
          library={foreignFile.library}
          onImport={(options) => uploadModel(foreignFile.file, options)}
          onClose={() => setForeignFile(null)}
        />
      )}
    </>
  );
}
