import { formatCount } from '@leafwise/tree-core/internal';
import { Button, Group, Modal, Stack, Text, Textarea, TextInput } from '@mantine/core';
import { useWindowEvent } from '@mantine/hooks';
import { ClipboardPaste } from 'lucide-react';
import { type ReactNode, useMemo, useState } from 'react';
import { FileReview } from '../../table/file-review.tsx';
import type { TableFile } from '../../table/table-upload.tsx';

const DEFAULT_NAME = 'Pasted table';
/** A text area is slow to lay out beyond this length, so longer text is only previewed. */
const MAX_EDITABLE_LENGTH = 200_000;

interface PasteDialogProps {
  readonly initialText: string;
  readonly onSubmit: (file: TableFile) => void;
  readonly onClose: () => void;
}

function PasteDialog({ initialText, onSubmit, onClose }: PasteDialogProps): ReactNode {
  const [text, setText] = useState(initialText);
  const [name, setName] = useState('');
  const file = useMemo(() => new File([text], 'pasted-table.txt'), [text]);
  return (
    <Modal opened onClose={onClose} title="Paste a table" size={820}>
      <Stack gap="sm">
        {text.length > MAX_EDITABLE_LENGTH ? (
          <Text c="dimmed">You pasted {formatCount(text.length, 'character')}.</Text>
        ) : (
          <Textarea
            label="Table"
            description="Cells from a spreadsheet, a web page or a slide, or CSV text. The first row names the columns."
            data-autofocus
            rows={7}
            wrap="off"
            spellCheck={false}
            styles={{ input: { fontFamily: 'var(--mantine-font-family-monospace)', fontSize: 'var(--font-small)' } }}
            value={text}
            onChange={({ target }) => setText(target.value)}
          />
        )}
        <TextInput
          label="Name"
          placeholder={DEFAULT_NAME}
          value={name}
          onChange={({ target }) => setName(target.value)}
        />
        {text.trim() !== '' && (
          <FileReview
            file={file}
            initialOptions={{}}
            submitLabel="Use this table"
            onSubmit={(options) => {
              onSubmit({ file, options, name: name.trim() || DEFAULT_NAME });
              onClose();
            }}
            onCancel={onClose}
          />
        )}
      </Stack>
    </Modal>
  );
}

/** Opens the paste dialog from its button, or from a paste anywhere on the page outside a field. */
export function PasteTable({ onFiles }: { onFiles: (files: TableFile[]) => void }): ReactNode {
  const [initialText, setInitialText] = useState<string | null>(null);
  useWindowEvent('paste', ({ target, clipboardData }) => {
    if (!clipboardData || (target instanceof Element && target.closest('input, textarea, [role=dialog]'))) return;
    // A spreadsheet also puts an image of the cells on the clipboard, so text takes precedence over files.
    const text = clipboardData.getData('text/plain');
    if (text.trim() !== '') setInitialText(text);
    else if (clipboardData.files.length > 0) onFiles(Array.from(clipboardData.files, (file) => ({ file })));
  });
  return (
    <Group gap="xs">
      <Button variant="default" leftSection={<ClipboardPaste size={15} />} onClick={() => setInitialText('')}>
        Paste a table
      </Button>
      <Text c="dimmed">Or copy some cells and paste them anywhere on this page.</Text>
      {initialText !== null && (
        <PasteDialog
          initialText={initialText}
          onSubmit={(file) => onFiles([file])}
          onClose={() => setInitialText(null)}
        />
      )}
    </Group>
  );
}
