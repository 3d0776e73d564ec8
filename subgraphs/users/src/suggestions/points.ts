import type { Link, LinksById } from './links.ts';

/** How fast a weight falls with the place of a link in another account's list. */
const STEEPNESS = 0.35;

/** Points by account. */
export class Points extends Map<string, number> {
  give(id: string, points: number): this {
    return this.set(id, (this.get(id) ?? 0) + points);
  }

  /** The first link of a list gets `most`, and later ones less. Links of one time share a place. */
  giveByPlace(links: Link[], most: number, steepness: number): this {
    let points = most;
    links.forEach(({ id, sinceMs }, place) => {
      if (sinceMs !== links[place - 1]?.sinceMs) points = most * (1 + place / 5) ** -steepness;
      this.give(id, points);
    });
    return this;
  }

  /** The points that the accounts' links get from them. */
  passedOn(links: LinksById): Points {
    const passed = new Points();
    for (const [id, points] of this) passed.giveByPlace(links.get(id) ?? [], points, STEEPNESS);
    return passed;
  }

  /** The accounts with the most points first. */
  best(leftOut?: Set<string>): string[] {
    const rows = [...this].filter((row) => !leftOut?.has(row[0]));
    return rows.toSorted((a, b) => b[1] - a[1] || (a[0] < b[0] ? -1 : 1)).map((row) => row[0]);
  }
}
