import { type CSSVariablesResolver, createTheme } from '@mantine/core';

// biome-ignore format: one palette per line
export const theme = createTheme({
  fontFamily: '"Inter Variable", system-ui, sans-serif',
  fontSizes: { xs: '0.75rem', sm: '0.875rem', md: '0.875rem', lg: '1rem', xl: '1.25rem' },
  headings: {
    fontWeight: '600',
    sizes: { h1: { fontSize: '1.25rem' }, h2: { fontSize: '1rem' }, h3: { fontSize: '0.875rem' } },
  },
  colors: {
    leaf: ['#eef7f3', '#dceee6', '#b7dccd', '#8fcfb6', '#6bc2a2', '#47a685', '#2b8a6d', '#20775e', '#1b6b55', '#12493a'],
    dark: ['#e6eae8', '#c2c9c6', '#a0aaa6', '#8d9793', '#38413e', '#2b3331', '#222927', '#1a201e', '#131817', '#0e1211'],
  },
  primaryColor: 'leaf',
  primaryShade: { light: 8, dark: 7 },
  black: '#1a211f',
  defaultRadius: 'md',
  cursorType: 'pointer',
  respectReducedMotion: true,
  components: {
    Tooltip: { defaultProps: { openDelay: 300, multiline: true, maw: 320, fz: 'xs' } },
    Select: { defaultProps: { allowDeselect: false, checkIconPosition: 'right', limit: 200, clearButtonProps: { 'aria-label': 'Clear' } } },
    MultiSelect: { defaultProps: { limit: 200 } },
    // Otherwise a closed dropdown is rendered, hidden, on every change to its form.
    Combobox: { defaultProps: { keepMounted: false } },

    Modal: { defaultProps: { closeButtonProps: { 'aria-label': 'Close' }, styles: { title: { fontWeight: 600, fontSize: '1rem' } } } },
    Drawer: { defaultProps: { closeButtonProps: { 'aria-label': 'Close' }, styles: { title: { fontWeight: 600, fontSize: '1rem' } } } },
    Menu: { defaultProps: { shadow: 'md', withInitialFocusPlaceholder: false } },
    Tabs: { defaultProps: { keepMounted: false } },
  },
});

/** Mantine's default secondary text colours do not meet the WCAG AA contrast ratio. */
export const resolveCssVariables: CSSVariablesResolver = () => ({
  variables: {},
  light: {
    '--mantine-color-dimmed': '#59645f',
    '--mantine-color-placeholder': '#6b7571',
    '--mantine-color-error': '#b3261e',
  },
  dark: {
    '--mantine-color-dimmed': '#a0aaa6',
    '--mantine-color-error': '#ff9d94',
    '--mantine-color-leaf-light': '#21453a',
    '--mantine-color-leaf-light-hover': '#285547',
  },
});
