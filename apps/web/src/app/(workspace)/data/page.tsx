export { DatasetView as default } from '../../../views/data/data-view.tsx';

export const metadata = { title: 'Data' };
