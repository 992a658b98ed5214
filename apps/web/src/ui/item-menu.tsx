import { ActionIcon, Menu } from '@mantine/core';
import { Ellipsis, Pencil, Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { DeleteDialog, NameDialog } from './dialogs.tsx';

interface ItemMenuProps {
  readonly itemType: string;
  readonly name: string;
  /** A sentence that states the effect of deleting the item. */
  readonly deleteWarning: string;
  readonly onRename: (name: string) => Promise<unknown>;
  readonly onDelete: () => Promise<unknown>;
}

/** A menu that renames or deletes a stored item. */
export function ItemMenu({ itemType, name, deleteWarning, onRename, onDelete }: ItemMenuProps): ReactNode {
  const [dialog, setDialog] = useState<'rename' | 'delete' | null>(null);
  const closeDialog = (): void => setDialog(null);
  return (
    <>
      <Menu position="bottom-end">
        <Menu.Target>
          <ActionIcon variant="subtle" color="gray" size={30} aria-label={`Rename or delete ${name}`}>
            <Ellipsis size={16} />
          </ActionIcon>
        </Menu.Target>
        <Menu.Dropdown>
          <Menu.Item leftSection={<Pencil size={14} />} onClick={() => setDialog('rename')}>
            Rename {itemType}
          </Menu.Item>
          <Menu.Item leftSection={<Trash2 size={14} />} onClick={() => setDialog('delete')}>
            Delete {itemType}
          </Menu.Item>
        </Menu.Dropdown>
      </Menu>
      {dialog === 'rename' && (
        <NameDialog title={`Rename ${itemType}`} initialValue={name} onSave={onRename} onClose={closeDialog} />
      )}
      {dialog === 'delete' && (
        <DeleteDialog title={`Delete “${name}”?`} onDelete={onDelete} onClose={closeDialog}>
          {deleteWarning}
        </DeleteDialog>
      )}
    </>
  );
}
