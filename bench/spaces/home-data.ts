// Spaces and tags for the base data. Nobody follows those who write in them, so the pages of other readers stay as they are.
import { ID_TIME_SHIFT } from '@fanline/platform';
import { seededRandom } from '../../cli/src/demo/random.ts';
import type { Cells } from '../../cli/src/transfer/row.ts';
import { MONTH_MS, ranks, settle, TEXT } from '../data.ts';
import { START_MS } from '../rich-data.ts';
import type { Site } from '../site.ts';

const [SPACES, TAGS] = [2000, 400];
export const TAGS_EACH = 20;
/** The accounts that a reader follows have 4,000 entries a month. With this many each, 50 spaces and 20 tags have half as many. */
const POSTS_EACH = 31;
/** An import with fewer authors would have their posts pulled. */
const WRITERS = 2000;

export interface Group {
  /** Their subjects. */
  readers: string[];
  spaces: number;
}

/** Every other space is a club with SPACE posts, and the rest are pages with public ones. */
const isClub = (space: number): boolean => space % 2 === 0;

/** A few spaces and tags are far busier than the rest. */
export async function addRoutes(site: Site, groups: Group[]): Promise<void> {
  const random = seededRandom(4);
  const anyOf = (count: number): number => Math.floor(random() * count);
  const busyOneOf = (count: number): number => Math.floor(random() ** 2 * count);
  function someOf(count: number, wanted: number): number[] {
    const chosen = new Set<number>();
    while (chosen.size < wanted) chosen.add(anyOf(count));
    return [...chosen];
  }
  const writerId = (writer: number): bigint => (BigInt(START_MS) << ID_TIME_SHIFT) + BigInt(writer);
  const rows = {
    users: ranks(WRITERS).map((rank) => ({
      subject: `writer_${rank}`,
      fanline_id: `u${writerId(Number(rank))}`,
    })),
    spaces: ranks(SPACES).map((key) => ({
      key,
      name: `Space ${key}`,
      reading: isClub(Number(key)) ? 'MEMBERS' : 'EVERYONE',
    })),
    members: [] as Cells[],
    followed_tags: [] as Cells[],
    posts: [] as Cells[],
    reactions: [] as Cells[],
  };

  for (const group of groups)
    for (const user of group.readers) {
      for (const space of someOf(SPACES, group.spaces)) rows.members.push({ space, user });
      for (const tag of someOf(TAGS, TAGS_EACH)) rows.followed_tags.push({ user, tag: `tag${tag}` });
    }

  const count = (SPACES + TAGS) * POSTS_EACH;
  for (let number = 0; number < count; number++) {
    const [ms, writer] = [Math.floor(START_MS + (number * MONTH_MS) / count), anyOf(WRITERS)];
    const post = `p${BigInt(ms) << ID_TIME_SHIFT}_${writerId(writer)}`;
    const space = anyOf(SPACES + TAGS) < SPACES ? busyOneOf(SPACES) : null;
    rows.posts.push({
      author: `writer_${writer}`,
      fanline_id: post,
      created_at: ms,
      ...(space === null
        ? { text: `${TEXT} ${ms}. #tag${busyOneOf(TAGS)}` }
        : { text: `${TEXT} ${ms}.`, spaces: [String(space)], audience: isClub(space) ? 'SPACE' : 'PUBLIC' }),
    });
    for (const fan of someOf(WRITERS, anyOf(7)))
      rows.reactions.push({ user: `writer_${fan}`, post, created_at: ms + 1 });
  }
  await site.import(rows);
  await settle(site);
}
