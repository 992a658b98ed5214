export { ShareView as default } from '../../../views/share/share-view.tsx';

export const metadata = { title: 'Share' };
