import { existsSync, readFileSync } from 'node:fs';
import { Resvg } from '@resvg/resvg-js';
import { beforeAll, describe, expect, it } from 'vitest';
import { createTempDirectory, runCli, runCliJson } from '../../../../testing/cli.ts';

const getPath = createTempDirectory();
const TENNIS = 'samples/play-tennis.csv';
const TRAIN = ['train', TENNIS, '--target', 'PlayTennis', '--algorithm', 'id3'];
const model = getPath('tennis.json');
beforeAll(() => void runCli([...TRAIN, '--out', model]));

describe('the class of interest', () => {
  it('is the rarer of two at every node, unless --class names another', () => {
    const { stdout } = runCli(TRAIN);
    expect(stdout).toContain('All rows: No 35.7% (5 of 14 rows)\n');
    expect(stdout).toContain('Sunny: No 60% (3 of 5 rows), 1.68×\n');
    expect(stdout).toContain('Overcast: No 0% (0 of 4 rows), 0× → Yes\n');
    expect(runCli([...TRAIN, '--class', 'yes']).stdout).toContain('Sunny: Yes 40% (2 of 5 rows), 0.622×\n');
  });

  it('changes no other JSON key', () => {
    expect(runCliJson([...TRAIN, '--class', 'Yes'])).toEqual({ ...runCliJson(TRAIN), classOfInterest: 'Yes' });
  });

  it('is checked before a model is written', () => {
    const { stderr } = runCli([...TRAIN, '--class', 'Maybe', '--out', getPath('unused.json')]);
    expect(stderr).toContain('has no class "Maybe". Its classes are "No", "Yes".');
    expect(existsSync(getPath('unused.json'))).toBe(false);
  });

  it('is that of the whole table in a breakdown, even if the segment has no row of it', () => {
    const { stdout } = runCli(['segment', TENNIS, 'Overcast', '--target', 'PlayTennis', '--by', 'Wind']);
    expect(stdout).toMatch(/P\(No\).*\nStrong +2 +0%/);
  });

  it('selects the rate that drift compares', () => {
    expect(runCli(['drift', model, TENNIS]).stdout).toMatch(/No +0% +0% .*Overcast/);
    expect(runCli(['drift', model, TENNIS, '--class', 'Yes']).stdout).toMatch(/Yes +100% +100% .*Overcast/);
    expect(runCli(['drift', model, TENNIS, '--class', 'Maybe']).stderr).toContain('no class "Maybe"');
  });
});

describe('a slide', () => {
  it('is a 16:9 PNG whose title is drawn without system fonts', () => {
    expect(runCli(['export', model, '--slide', '--out', getPath('slide.png')])).toMatchObject({
      status: 0,
      stderr: '',
    });
    const png = readFileSync(getPath('slide.png'));
    expect([png.toString('latin1', 1, 4), png.readUInt32BE(16), png.readUInt32BE(20)]).toEqual(['PNG', 3840, 2160]);
    // Decodes the top left corner, which has only the title.
    const image = `<image width="1920" height="1080" href="data:image/png;base64,${png.toString('base64')}"/>`;
    const { pixels } = new Resvg(`<svg xmlns="http://www.w3.org/2000/svg" width="600" height="100">${image}</svg>`, {
      font: { loadSystemFonts: false },
    }).render();
    expect(pixels.filter((value, index) => index % 4 === 0 && value > 0 && value < 100).length).toBeGreaterThan(2000);
  });

  it('reports a script that the bundled font lacks', () => {
    const table = getPath('cjk.csv', 'g,y\n長,a\n短,b\n');
    runCli(['train', table, '--target', 'y', '--algorithm', 'id3', '--out', getPath('cjk.json')]);
    expect(runCli(['export', getPath('cjk.json'), '--out', getPath('cjk.png')]).stderr).toContain('font lacks');
  });

  it('shows a subtree with the rate of --class', () => {
    const { stdout } = runCli(['export', model, '--format', 'svg', '--slide', '--node', '3', '--class', 'Yes']);
    expect(stdout).toMatch(/rate of Yes.*Where Outlook is Sunny\..*64\.3% overall.*>40%<.*>0%<.*>100%</s);
  });
});

describe('steps --all', () => {
  it('prints every node', () => {
    const { stdout } = runCli(['steps', model, TENNIS, '--all']);
    expect(stdout.match(/^Step \d/gm)).toHaveLength(8);
    expect(stdout).toMatch(/Outlook is Sunny\n[^\n]*= 0\.970951\n.*Gain = 0\.970951 − 0\.4 = 0\.570951/s);
  });

  it('prints the JSON of --node for each node', () => {
    expect(runCliJson(['steps', model, TENNIS, '--all', '--unit', 'nats']).nodes[5].steps).toEqual(
      runCliJson(['steps', model, TENNIS, '--node', '3', '--unit', 'nats']),
    );
  });

  it('writes a page', () => {
    expect(runCli(['steps', model, TENNIS, '--all', '--out', getPath('steps.html')]).stdout).toBe('');
    expect(readFileSync(getPath('steps.html'), 'utf8').match(/<h2>Step/g)).toHaveLength(8);
  });

  it.each([
    [['--all', '--node', '1'], '--all cannot be combined with --node'],
    [['--out', getPath('a.html')], '--out requires --all'],
    [['--all', '--out', getPath('a.pdf')], '--out must end in .html'],
  ])('rejects %j', (flags, message) => {
    expect(runCli(['steps', model, TENNIS, ...flags]).stderr).toContain(message);
  });
});
