export { FindingsView as default } from '../../../views/findings/findings-view.tsx';

export const metadata = { title: 'Findings' };
