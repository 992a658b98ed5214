import { type Browser, chromium, type LaunchOptions } from '@playwright/test';
import { findProgram } from './program.ts';

const executablePath = findProgram('chromium');

export const hasChromium = executablePath !== undefined;

/** The system's Chromium, so that Playwright downloads nothing. Its sandbox cannot run as root. */
const CHROMIUM_OPTIONS: LaunchOptions = { executablePath, chromiumSandbox: process.getuid?.() !== 0 };

export function launchChromium(): Promise<Browser> {
  return chromium.launch(CHROMIUM_OPTIONS);
}
