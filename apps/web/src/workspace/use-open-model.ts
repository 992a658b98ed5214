import { useRouter } from 'next/navigation';
import { useSession } from './session.ts';
import { useWorkspace, type View } from './workspace.ts';

/** Returns a function that navigates to a newly stored model, which the cached workspace does not list yet. */
export function useOpenModel(view: View): (modelId: string) => void {
  const { getViewHref } = useWorkspace();
  const { clearCache } = useSession();
  const router = useRouter();
  return (model) => {
    router.push(getViewHref(view, { model }));
    clearCache();
  };
}
