/** @type {import('next').NextConfig} */
export default {
  output: 'export',
  // Memoizes every component, so that an input re-renders only what it changes.
  reactCompiler: true,
  // `npm run typecheck` does this, after generating the schema's types.
  typescript: { ignoreBuildErrors: true },
  experimental: {
    turbopackRustReactCompiler: true,
    optimizePackageImports: ['@mantine/core', '@mantine/hooks', '@leafwise/tree-core', '@leafwise/tree-core/internal'],
  },
};
