export { SegmentsView as default } from '../../../views/segments/segments-view.tsx';

export const metadata = { title: 'Segments' };
