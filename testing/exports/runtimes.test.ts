import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { type ExportFormat, exportModel } from '@leafwise/tree-core';
import { describe, expect, it } from 'vitest';
import { createTempDirectory } from '../cli.ts';
import { findProgram } from '../services/program.ts';
import { CASES, type ExportCase, expectSamePredictions } from './cases.ts';
import { hasPmml, runOnnx, runPmml, runPython, runTypeScript } from './runtimes.ts';

const TSC_PATH = join(import.meta.dirname, '../../node_modules/.bin/tsc');

const getTempPath = createTempDirectory();
const exportContent = ({ model }: ExportCase, format: ExportFormat) => exportModel(model, { format }).content;
const distributesRows = ({ model }: ExportCase) => model.settings.algorithm === 'c45';

describe('TypeScript', () => {
  it.each(CASES)("matches the model's predictions: $name", (exportCase) => {
    expectSamePredictions(exportCase, runTypeScript(exportCase.model, exportCase.rows));
  });

  it('passes strict type checks', () => {
    const paths = CASES.map((exportCase, index) =>
      getTempPath(`model${index}.ts`, exportContent(exportCase, 'typescript')),
    );
    const flags = ['--ignoreConfig', '--noEmit', '--strict', '--noUnusedLocals', '--types', '', '--lib', 'es2020'];
    const { status, stdout } = spawnSync(TSC_PATH, [...flags, ...paths], { encoding: 'utf8' });
    expect({ status, stdout }).toEqual({ status: 0, stdout: '' });
  });
});

describe.skipIf(!findProgram('python3'))('Python', () => {
  it.each(CASES)("matches the model's predictions: $name", (exportCase) => {
    expectSamePredictions(exportCase, runPython(exportCase.model, exportCase.rows));
  });
});

describe('ONNX', () => {
  const isUnsupported = (exportCase: ExportCase) =>
    distributesRows(exportCase) || exportCase.model.kind === 'naive-bayes';

  it.each(CASES.filter((exportCase) => !isUnsupported(exportCase)))(
    "matches the model's predictions: $name",
    async (exportCase) => {
      expectSamePredictions(exportCase, await runOnnx(exportCase.model, exportCase.rows));
    },
  );

  it('rejects models that it cannot represent exactly', () => {
    expect(() => exportContent(CASES[3], 'onnx')).toThrow(/requires .*; this model is c45/);
    expect(() => exportContent(CASES[CASES.length - 1], 'onnx')).toThrow(/requires .*; this model is naive-bayes/);
  });
});

describe('PMML', () => {
  it.skipIf(!hasPmml)('matches the predictions of each tree', () => {
    const treeCases = CASES.filter((exportCase) => exportCase.model.kind === 'tree' && !distributesRows(exportCase));
    for (const [index, predictions] of runPmml(treeCases).entries())
      expectSamePredictions(treeCases[index], predictions);
  });

  it('rejects models that it cannot represent exactly', () => {
    expect(() => exportContent(CASES[3], 'pmml')).toThrow(/requires .*; this model is c45/);
    expect(() => exportContent(CASES[CASES.length - 1], 'pmml')).toThrow(
      /requires a single tree.*; this model is naive-bayes/,
    );
  });
});
