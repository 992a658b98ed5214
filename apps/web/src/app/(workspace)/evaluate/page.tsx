export { EvaluateView as default } from '../../../views/evaluate/evaluate-view.tsx';

export const metadata = { title: 'Evaluate' };
