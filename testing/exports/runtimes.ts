import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempDisposableSync, writeFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { exportModel, type Model, type Table } from '@leafwise/tree-core';
import { getClasses } from '@leafwise/tree-core/internal';
import { transformSync } from 'esbuild';
import { env, InferenceSession, Tensor } from 'onnxruntime-web';
import { type ExportPrediction, getCells, toRecords } from './cases.ts';

/** A Python that has conda-forge's `pypmml`, an independent PMML reader. */
const PMML_PYTHON = process.env.LEAFWISE_PMML_PYTHON ?? join(homedir(), '.cache/leafwise/pmml/bin/python');
export const hasPmml = existsSync(PMML_PYTHON);
export const PANDAS_PYTHON = process.env.LEAFWISE_PANDAS_PYTHON ?? join(homedir(), '.cache/leafwise/pandas/bin/python');
export const hasPandas = existsSync(PANDAS_PYTHON);

/** Runs `source` as the file `filename`, with `input` as JSON on standard input, and parses its output. */
export function runScript(command: string, filename: string, source: string, input: unknown) {
  using directory = mkdtempDisposableSync(join(tmpdir(), 'leafwise-export-'));
  const path = join(directory.path, filename);
  writeFileSync(path, source);
  const environment = { ...process.env, TZ: 'America/New_York' };
  return JSON.parse(
    execFileSync(command, [path], {
      input: JSON.stringify(input),
      encoding: 'utf8',
      maxBuffer: 2 ** 28,
      env: environment,
    }),
  );
}

function orderProbabilities(
  { target }: Model,
  predictions: { prediction: unknown; probabilities: Record<string, number> }[],
): ExportPrediction[] {
  return predictions.map((prediction) => ({
    ...prediction,
    probabilities: getClasses(target).map((label) => prediction.probabilities[label]),
  }));
}

export function runTypeScript(model: Model, rows: Table): ExportPrediction[] {
  const main = `import fs from 'node:fs';\nconsole.log(JSON.stringify(JSON.parse(fs.readFileSync(0)).map(predict)));`;
  const { code } = transformSync(exportModel(model, { format: 'typescript' }).content + main, { loader: 'ts' });
  return orderProbabilities(model, runScript(process.execPath, 'model.mjs', code, toRecords(rows, true)));
}

/** `conversion` is Python code that may replace the list `rows`. */
export function runPython(model: Model, rows: Table, conversion = '', python = 'python3'): ExportPrediction[] {
  const main = `import sys\nrows = json.load(sys.stdin.buffer)\n${conversion}\nprint(json.dumps([predict(row) for row in rows]))`;
  const source = exportModel(model, { format: 'python' }).content + main;
  return orderProbabilities(model, runScript(python, 'model.py', source, toRecords(rows, true)));
}

export async function runOnnx(model: Model, rows: Table): Promise<ExportPrediction[]> {
  env.wasm.numThreads = 1;
  const session = await InferenceSession.create(exportModel(model, { format: 'onnx' }).content as Uint8Array);
  const feeds = rows.columns
    .filter(({ name }) => session.inputNames.includes(name))
    .map((column) => [
      column.name,
      'values' in column
        ? new Tensor('float64', column.values.slice())
        : new Tensor(
            'string',
            getCells(rows, column.name).map((cell) => String(cell ?? '')),
          ),
    ]);
  const { prediction, probabilities, leaf } = await session.run(Object.fromEntries(feeds));
  const classes = getClasses(model.target);
  return Array.from({ length: prediction.size }, (_, row) => ({
    prediction: prediction.data[row],
    probabilities: classes.map((_, code) => probabilities.data[row * classes.length + code]),
    leaf: leaf?.data[row],
  }));
}

const PMML_SCRIPT = `import json, sys
from xml.etree import ElementTree
from pypmml import Model
def score(document, rows):
    # pypmml takes any unlisted label as missing, so the rule that a format 1 model has for those is applied here.
    root = ElementTree.fromstring(document.encode())
    listed = {f.get("name"): [v.get("value") for v in f] + [None] for f in root.findall(".//{*}DataField")}
    for field in root.findall(".//{*}MiningField[@invalidValueTreatment='asValue']"):
        name = field.get("name")
        for row in rows:
            row[name] = row[name] if row[name] in listed[name] else field.get("invalidValueReplacement")
    model = Model.fromString(document)
    return [json.loads(model.predict(json.dumps([row])))[0] for row in rows]
print(json.dumps([score(*job) for job in json.load(sys.stdin.buffer)]))`;

/** Scores all jobs in one process, because the reader starts a JVM. */
export function runPmml(jobs: readonly { model: Model; rows: Table }[]): ExportPrediction[][] {
  const input = jobs.map(({ model, rows }) => [exportModel(model, { format: 'pmml' }).content, toRecords(rows, false)]);
  const results: Record<string, unknown>[][] = runScript(PMML_PYTHON, 'score.py', PMML_SCRIPT, input);
  return jobs.map(({ model }, index) =>
    results[index].map((row) => ({
      prediction: row.prediction,
      probabilities: getClasses(model.target).map((label) => row[`p_${label}`]),
      leaf: row.leaf,
    })),
  );
}
