export { SetupView as default } from '../../../views/setup/setup-view.tsx';

export const metadata = { title: 'Columns' };
