export { WorkspaceLayout as default } from '../../shell/workspace-layout.tsx';
