import { renderDerivationCode } from '../../expression/expression-code.ts';
import type { Model } from '../../model/model.ts';
import { usesExp } from '../../model/model.ts';
import { listDerivedFeatures } from '../../model/predict/bind-features.ts';
import { getClasses, hasScoreTask } from '../../task/registry.ts';
import { ANY_MODEL, type Exporter } from '../exporter.ts';
import { LOG_ZERO } from '../model-terms/bayes-terms.ts';
import { listInputTypes, serializeScorerData, usesSoftmax } from './model-data.ts';
import { renderPythonInput } from './python-input.ts';

const HEADER = `"""A model exported by Leafwise. Call predict(row), with a dict of cells by column name,
or predict_frame(frame), with a pandas DataFrame.

A cell is a Python, NumPy or pandas value, or the text of a file, which is read as the training file was.
"""
import json
import math
import re
import unicodedata
from datetime import date`;

const TRAVERSE = `def _find_branch(split, cell):
    """Branch i leads to node first + i. Branch -1 distributes the row over all branches, by fractions."""
    if cell is None:
        return split["missing"]
    if "thresholds" in split:
        return sum(cell > float(threshold) for threshold in split["thresholds"])
    return next((branch for branch, labels in enumerate(split["groups"]) if cell in labels), split["other"])


def _traverse(nodes, cells):
    values, leaf, is_distributed, stack = None, None, False, [(0, 1.0)]
    while stack:
        node_id, weight = stack.pop()
        node = nodes[node_id]
        if "values" in node:
            earlier = values or [0.0] * len(node["values"])
            values, leaf = [total + weight * value for total, value in zip(earlier, node["values"])], node_id
            continue
        branch = _find_branch(node, cells.get(node["column"]))
        if branch >= 0:
            stack.append((node["first"] + branch, weight))
            continue
        is_distributed = True
        for child, fraction in reversed(list(enumerate(node["fractions"]))):
            if fraction > 0:
                stack.append((node["first"] + child, weight * fraction))
    return values, None if is_distributed else leaf`;

const SOFTMAX = `def _softmax(scores):
    highest = max(scores)
    powers = [math.exp(score - highest) for score in scores]
    total = sum(powers)
    return [power / total for power in powers]`;

const DECIDE = `def _decide_class(probabilities):
    """The most probable class or, with costs, the class of minimum expected cost. A tie goes to the earlier class."""
    classes, costs = _MODEL["classes"], _MODEL["costs"]
    scores = [0.0] * len(classes) if costs else probabilities
    for index, cost in enumerate(costs):
        scores[index % len(classes)] -= probabilities[index // len(classes)] * cost
    return classes[scores.index(max(scores))]`;

const PREDICT_FRAME = `def predict_frame(frame):
    """Returns a DataFrame with the index of frame and the output columns of a scored file. Other columns are ignored."""
    import pandas

    names = [column for column, _ in _READERS]
    absent = [name for name in names if name not in frame.columns]
    if absent:
        raise KeyError(f"The model needs the columns {absent}, which the DataFrame lacks.")
    columns = [frame[name].tolist() for name in names]
    results = [predict({name: cells[row] for name, cells in zip(names, columns)}) for row in range(len(frame))]
    outputs = {}
    for key, value in predict({}).items():
        if isinstance(value, dict):
            outputs.update({f"p_{label}": [result[key][label] for result in results] for label in value})
        else:
            outputs[key] = [result[key] for result in results]
    return pandas.DataFrame(outputs, index=frame.index)`;

const SCORERS: Readonly<Record<Model['kind'], string>> = {
  tree: 'values, leaf = _traverse(_MODEL["nodes"], cells)',
  ensemble: `values = list(_MODEL["base"])
    for member in _MODEL["members"]:
        for index, value in enumerate(_traverse(member["nodes"], cells)[0]):
            values[member["output"] + index] += member["weight"] * value`,
  'naive-bayes': `values = []
    for label, prior in enumerate(_MODEL["priors"]):
        score = 0.0
        for term in _MODEL["terms"]:
            cell = cells.get(term["column"])
            if "logs" in term:
                score += term["logs"][term["labels"].index(cell)][label] if cell in term["labels"] else 0
            elif cell is not None:
                distance = (cell - term["means"][label]) / term["deviations"][label]
                score += term["logNormalizers"][label] - distance * distance / 2
        values.append(score + prior)
    if max(values) <= ${LOG_ZERO / 2}:
        values = _MODEL["priors"]`,
};

/** A module that needs only the standard library and defines `predict(row)`. Only `predict_frame` imports pandas. */
function renderPython(model: Model): string {
  const hasClasses = getClasses(model.target).length > 0;
  const leaf = model.kind === 'tree' ? ', "leaf": leaf' : '';
  const derived = listDerivedFeatures(model);
  const statements = [
    `cells = ${derived.length > 0 ? '_derive_cells(_read_row(row))' : '_read_row(row)'}`,
    SCORERS[model.kind],
    usesSoftmax(model) && 'values = _softmax(values)',
    usesExp(model) && 'values = [math.exp(values[0])]',
    hasScoreTask(model.target)
      ? 'return dict(_MODEL["results"][leaf])'
      : hasClasses
        ? `return {"prediction": _decide_class(values), "probabilities": dict(zip(_MODEL["classes"], values))${leaf}}`
        : `return {"prediction": values[0]${leaf}}`,
  ];
  const input = renderPythonInput(listInputTypes(model));
  const blocks = [
    HEADER,
    ...input.blocks,
    ...(derived.length > 0 ? renderDerivationCode(derived, 'python') : []),
    model.kind !== 'naive-bayes' && TRAVERSE,
    usesSoftmax(model) && SOFTMAX,
    hasClasses && DECIDE,
    `def predict(row):\n    ${statements.filter(Boolean).join('\n    ')}`,
    PREDICT_FRAME,
    `_MODEL = json.loads(r'''${serializeScorerData(model).replaceAll("'", '\\u0027')}''')`,
    input.setup,
  ];
  return `${blocks.filter(Boolean).join('\n\n\n')}\n`;
}

export const PYTHON_EXPORTER: Exporter = {
  ...ANY_MODEL,
  mediaType: 'text/x-python',
  extension: 'py',
  write: renderPython,
};
