export { GrowView as default } from '../../../views/grow/grow-view.tsx';

export const metadata = { title: 'Grow by hand' };
