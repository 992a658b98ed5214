import { Button, Group, Stack } from '@mantine/core';
import { Lock, LockOpen, Scissors, Split, Sprout, Tag } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { NodeHeading, type NodeProps, useNodeCard } from '../../tree/node-card.tsx';
import { NameDialog } from '../../ui/dialogs.tsx';
import { Section } from '../../ui/layout.tsx';
import { Notice, QueryBoundary } from '../../ui/states.tsx';
import { useSession } from '../../workspace/session.ts';
import { Candidates } from './candidates.tsx';
import { SplitDialog } from './split-dialog.tsx';
import type { Editor, SplitSpec } from './use-editor.ts';

export function EditPanel({ editor, ...props }: NodeProps & { editor: Editor }): ReactNode {
  const { split, locked, name } = props.tree.nodes[props.nodeId];
  const { canWrite } = useSession();
  const [isNameDialogOpen, setIsNameDialogOpen] = useState(false);
  const [splitDialog, setSplitDialog] = useState<SplitSpec | null>(null);
  const buttonProps = { size: 'xs', variant: 'default', disabled: editor.isDisabled } as const;
  return (
    <Stack gap="lg">
      {!canWrite && <Notice>Editing needs a read-write token.</Notice>}
      {editor.hasConflict && (
        <div role="alert">
          <Notice>
            This tree was changed in another tab, so your edit was not made. What you see now is the latest version.
          </Notice>
        </div>
      )}
      <QueryBoundary result={useNodeCard(props)} height={44}>
        {(data) => <NodeHeading {...data} tree={props.tree} />}
      </QueryBoundary>
      <Group gap={8}>
        <Button
          {...buttonProps}
          variant="filled"
          leftSection={<Split size={14} />}
          onClick={() => editor.runAction(editor.splitNode)}
        >
          Split on the best
        </Button>
        {editor.stopGrowing ? (
          <Button {...buttonProps} disabled={false} onClick={editor.stopGrowing}>
            Stop growing
          </Button>
        ) : (
          <Button {...buttonProps} leftSection={<Sprout size={14} />} onClick={() => editor.runAction(editor.growNode)}>
            Grow below
          </Button>
        )}
        <Button {...buttonProps} leftSection={<Tag size={14} />} onClick={() => setIsNameDialogOpen(true)}>
          Name
        </Button>
        {split && (
          <>
            <Button
              {...buttonProps}
              leftSection={<Scissors size={14} />}
              onClick={() => editor.runAction(editor.pruneNode)}
            >
              Prune
            </Button>
            <Button
              {...buttonProps}
              leftSection={locked ? <LockOpen size={14} /> : <Lock size={14} />}
              title="A locked split stays when the tree is grown again"
              onClick={() => editor.runAction(() => editor.lockNode(!locked))}
            >
              {locked ? 'Unlock split' : 'Lock split'}
            </Button>
          </>
        )}
      </Group>
      <Section
        title="Candidate splits"
        hint={split ? 'Best first. A new split replaces all below this node.' : 'Best first.'}
        actions={
          <Button {...buttonProps} variant="subtle" px="xs" onClick={() => setSplitDialog({})}>
            Your own split
          </Button>
        }
      >
        <Candidates {...props} editor={editor} onAdjust={setSplitDialog} />
      </Section>
      {isNameDialogOpen && (
        <NameDialog
          title="Name this node"
          initialValue={name ?? ''}
          onSave={editor.nameNode}
          onClose={() => setIsNameDialogOpen(false)}
        />
      )}
      {splitDialog && (
        <SplitDialog
          {...props}
          initialSplit={splitDialog}
          onSplit={editor.splitNode}
          onClose={() => setSplitDialog(null)}
        />
      )}
    </Stack>
  );
}
