export { PrepareView as default } from '../../../views/prepare/prepare-view.tsx';

export const metadata = { title: 'Prepare' };
