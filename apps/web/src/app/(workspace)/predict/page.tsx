export { PredictView as default } from '../../../views/predict/predict-view.tsx';

export const metadata = { title: 'Predict' };
