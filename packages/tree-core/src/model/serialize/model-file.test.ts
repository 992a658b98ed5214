import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { parseCsv } from '../../../../../testing/shared-data.ts';
import { LeafwiseError, parseModel, predict, serializeModel } from '../../index.ts';
import { createRandom } from '../../statistics/random.ts';

const readFixture = (name: string) => readFileSync(new URL(`fixtures/${name}`, import.meta.url), 'utf8');
const testRow = parseCsv('Outlook,Temperature,Humidity,Wind / Sunny,Cool,High,Strong');

describe('model files of format 1', () => {
  it.each([
    ['tree-v1.json', 1],
    ['ensemble-v1.json', 0.4159815],
    ['naive-bayes-v1.json', 0.795417],
  ])('%s parses and predicts the recorded probability', (name, probabilityOfNo) => {
    expect(predict(parseModel(readFixture(name)), testRow).estimates[0]).toBeCloseTo(probabilityOfNo, 6);
  });

  it('still compares labels exactly, also after it is written again', () => {
    const model = parseModel(serializeModel(parseModel(readFixture('tree-v1.json'))));
    const { notices } = predict(model, parseCsv('Outlook,Temperature,Humidity,Wind / sunny,Cool,High,Strong'));
    expect(notices).toEqual([expect.stringContaining('never saw ("sunny")')]);
    expect(model.features).toEqual(JSON.parse(readFixture('tree-v1.json')).features);
  });

  it('rejects a newer format, a truncated file and foreign JSON', () => {
    const text = readFixture('tree-v1.json');
    expect(() => parseModel(text.replace('"version":1', '"version":99'))).toThrow(
      expect.objectContaining({ code: 'NEWER_FORMAT' }),
    );
    expect(() => parseModel(text.slice(0, 200))).toThrow(/not valid JSON/);
    expect(() => parseModel('{"a":1}')).toThrow(/not a Leafwise model/);
  });

  it.each([
    ['a negative class weight', (file) => file.classWeights.splice(0, 1, -1)],
    ['class weights whose sum overflows', (file) => file.classWeights.fill(1e308)],
    ['a negative count', (file) => file.likelihoods[0].counts.splice(0, 1, -3)],
    ['more likelihoods than features', (file) => file.likelihoods.push(file.likelihoods[0])],
  ])('rejects naive Bayes with %s', (_, damage) => {
    const file = JSON.parse(readFixture('naive-bayes-v1.json'));
    damage(file);
    expect(() => parseModel(JSON.stringify(file))).toThrow(expect.objectContaining({ code: 'BAD_MODEL' }));
  });

  it('either rejects a corrupted index or predicts finite values', () => {
    const random = createRandom(1);
    let rejectedCount = 0;
    for (let iteration = 0; iteration < 300; iteration++) {
      const file = JSON.parse(readFixture('tree-v1.json'));
      const lists = Object.values(file.tree);
      const list = lists[random.nextInt(lists.length)];
      list.splice(random.nextInt(list.length), 1, ...[[], [-7], [2], [99]][random.nextInt(4)]);
      try {
        expect(predict(parseModel(JSON.stringify(file)), testRow).estimates.every(Number.isFinite)).toBe(true);
      } catch (error) {
        expect(error).toBeInstanceOf(LeafwiseError);
        rejectedCount++;
      }
    }
    expect(rejectedCount).toBeGreaterThan(100);
  });
});
