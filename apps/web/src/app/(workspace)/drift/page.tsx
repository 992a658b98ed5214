export { DriftView as default } from '../../../views/drift/drift-view.tsx';

export const metadata = { title: 'Then and now' };
