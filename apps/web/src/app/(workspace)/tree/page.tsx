export { TreeView as default } from '../../../views/tree/tree-view.tsx';

export const metadata = { title: 'Tree' };
