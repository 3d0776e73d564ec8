import { mkdirSync, writeFileSync } from 'node:fs';
import { cpus, totalmem } from 'node:os';
import { join } from 'node:path';

interface Target {
  words: string;
  isMet: boolean;
}

const round = (value: number): string =>
  Math.abs(value) >= 100
    ? Math.round(value).toLocaleString('en')
    : value.toPrecision(Math.abs(value) < 1 ? 2 : 3);

/** Fills each # in the text with a rounded figure. */
const figures = (text: string, ...values: number[]): string =>
  text.replaceAll('#', () => round(values.shift() ?? NaN));

function barChart(title: string, bars: Record<string, number>): string {
  const most = Math.max(...Object.values(bars));
  const rows = Object.entries(bars).map(([label, value], index) => {
    const [y, width] = [44 + index * 30, Math.round((value / most) * 340)];
    return `<text x="280" y="${y + 15}" text-anchor="end">${label}</text>
<rect x="290" y="${y}" width="${width}" height="21" rx="3" fill="${label === 'Fanline' ? '#4f46e5' : '#a1a1aa'}"/>
<text x="${298 + width}" y="${y + 15}">${round(value)}</text>`;
  });
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 700 ${54 + rows.length * 30}" font-family="sans-serif" font-size="14" fill="#27272a">
<rect width="100%" height="100%" fill="#fff"/><text x="12" y="26" font-weight="bold">${title}</text>\n${rows.join('\n')}\n</svg>\n`;
}

/** Written again after every line, so that an interrupted run keeps what it has measured. */
export class Report {
  readonly #lines: { work: string; result: string; target?: Target; values: number[] }[] = [];

  constructor(private readonly folder: string) {
    mkdirSync(folder, { recursive: true });
  }

  add(work: string, text: string, values: number[], target?: Target): void {
    const result = figures(text, ...values);
    this.#lines.push({ work, result, target, values });
    console.error(`${work}: ${result}`);
    const machine = {
      cpu: cpus()[0]?.model,
      cores: cpus().length,
      memoryGb: Math.round(totalmem() / 2 ** 30),
      node: process.version,
    };
    writeFileSync(
      join(this.folder, 'results.json'),
      `${JSON.stringify({ machine, results: this.#lines }, null, 2)}\n`,
    );
    writeFileSync(join(this.folder, 'results.md'), `${this.table()}\n`);
  }

  /** Fanline's figure should be at least `least` times smaller. */
  ahead(work: string, unit: string, ours: number, theirs: number, least?: number): void {
    const target =
      least === undefined ? undefined : { words: `${least}× less`, isMet: theirs / ours >= least };
    const [ratio, way] = ours <= theirs ? [theirs / ours, 'less'] : [ours / theirs, 'more'];
    this.add(work, `# against # ${unit}: #× ${way}`, [ours, theirs, ratio], target);
  }

  /** The first figure should not be over the second. */
  noDearer(work: string, unit: string, first: number, second: number): void {
    this.add(work, `# against # ${unit}: #×`, [first, second, first / second], {
      words: 'no dearer',
      isMet: first <= second,
    });
  }

  /** The first figure should be at most `most` times the second. */
  within(work: string, unit: string, first: number, second: number, most: number): void {
    this.add(work, `# against # ${unit}: #×`, [first, second, first / second], {
      words: `within ${most}×`,
      isMet: first / second <= most,
    });
  }

  chart(file: string, title: string, bars: Record<string, number>): void {
    writeFileSync(join(this.folder, file), barChart(title, bars));
  }

  table(): string {
    const rows = this.#lines.map(
      ({ work, result, target }) =>
        `| ${work} | ${result} | ${target ? `${target.words}: ${target.isMet ? 'met' : '**missed**'}` : ''} |`,
    );
    return ['| Work | Result | Target |', '| --- | --- | --- |', ...rows].join('\n');
  }
}
