export { CampaignView as default } from '../../../views/campaign/campaign-view.tsx';

export const metadata = { title: 'Campaign' };
