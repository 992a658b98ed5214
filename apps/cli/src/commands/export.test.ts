import { existsSync, readFileSync } from 'node:fs';
import { exportModel, serializeModel, train } from '@leafwise/tree-core';
import { expect, it } from 'vitest';
import { createTempDirectory, runCli } from '../../../../testing/cli.ts';
import { readSampleTable } from '../../../../testing/shared-data.ts';

const getPath = createTempDirectory();
const model = train(readSampleTable('drug200'), { target: 'Drug' });
const path = getPath('model.json', serializeModel(model));

it('prints SQL over the named table', () => {
  const { stdout } = runCli(['export', path, '--format', 'sql', '--dialect', 'trino', '--table', 'lake."a.b".c']);
  expect(stdout).toContain('FROM "lake"."a.b"."c" AS t');
});

it('infers the format from the extension of --out', () => {
  runCli(['export', path, '--out', getPath('model.onnx')]);
  expect(new Uint8Array(readFileSync(getPath('model.onnx')))).toEqual(exportModel(model, { format: 'onnx' }).content);
});

it('rejects an extension that names no format, unless --format is set', () => {
  const { status, stderr } = runCli(['export', path, '--out', getPath('tree.pdf')]);
  expect({ status, exists: existsSync(getPath('tree.pdf')) }).toEqual({ status: 1, exists: false });
  expect(stderr).toMatch(/--out has the extension \.pdf, which names no export format\. Use .*\.svg.*\.png.*--format/);
  expect(runCli(['export', path, '--format', 'pmml', '--out', getPath('tree.xml')]).status).toBe(0);
});

it('prints the input that a format cannot read', () => {
  expect(runCli(['export', path, '--out', getPath('model.onnx')]).stderr).toContain('ONNX cannot normalize text');
});

it('counts the rows of --data', () => {
  const rows = readFileSync(new URL('../../../../samples/drug200.csv', import.meta.url), 'utf8').split('\n');
  const { stdout } = runCli([
    'export',
    path,
    '--format',
    'svg',
    '--data',
    getPath('few.csv', rows.slice(0, 31).join('\n')),
  ]);
  expect(stdout).toContain('30 rows · 100%');
});

it('lists the valid formats for an unknown one', () => {
  const { status, stderr } = runCli(['export', path, '--format', 'pdf']);
  expect(status).not.toBe(0);
  expect(stderr).toContain('format must be one of rules, sql');
});
