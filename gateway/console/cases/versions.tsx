// What was reported, beside what is there now.
import type { ReactNode } from 'react';
import { MediaLink, UserText, type Media } from '../parts/user-content.tsx';
import { Badge } from '../parts/values.tsx';
import type { Case, Content } from './case.ts';

/** These are shown unless they are empty. Any other field is a setting, which is shown only if it has changed. */
const FIELDS: Record<string, string> = {
  text: 'Text',
  handle: 'Handle',
  displayName: 'Name',
  name: 'Name',
  bio: 'Bio',
  about: 'About',
  mediaIds: 'Media',
  attachments: 'Details of the media',
  poll: 'Poll',
  avatarId: 'Picture',
  data: "The app's data",
};

const isSame = (a: unknown, b: unknown): boolean => JSON.stringify(a) === JSON.stringify(b);
const isEmpty = (value: unknown): boolean => value == null || value === '' || isSame(value, []);

/** Marks the stretch of words in which a text differs from another. */
function Difference({ text, other, Mark }: { text: string; other: string; Mark: 'del' | 'ins' }): ReactNode {
  const [words, others] = [text.split(/(\s+)/), other.split(/(\s+)/)];
  const shared = (a: string[], b: string[]): number => [...a, null].findIndex((word, at) => word !== b[at]);
  const start = shared(words, others);
  const end = words.length - shared(words.slice(start).toReversed(), others.slice(start).toReversed());
  const offsetOf = (count: number): number => words.slice(0, count).join('').length;
  return <UserText text={text} marked={{ Mark, from: offsetOf(start), to: offsetOf(end) }} />;
}

interface VersionProps {
  content: Content;
  /** What it is compared with. */
  others: Content[];
  isNow: boolean;
  media: Media[];
}

function Version({ content, others, isNow, media }: VersionProps): ReactNode {
  function show(name: string, value: unknown, other: unknown): ReactNode {
    if (isEmpty(value)) return <span className="quiet">None</span>;
    if (name === 'mediaIds' || name === 'avatarId')
      return ([value].flat() as string[]).map((mediaId, index) => (
        <p key={index}>
          <MediaLink media={media.find((each) => each.mediaId === mediaId) ?? { mediaId, url: mediaId }} />
        </p>
      ));
    if (typeof value !== 'string') return <UserText text={JSON.stringify(value, null, 2)} />;
    return (
      <Difference
        text={value}
        other={typeof other === 'string' ? other : value}
        Mark={isNow ? 'ins' : 'del'}
      />
    );
  }
  return (
    <dl className="stack">
      {Object.entries(content).map(([name, value]) => {
        const differing = others.find((other) => !isSame(other[name], value));
        if (!differing && (isEmpty(value) || !FIELDS[name])) return null;
        return (
          <div key={name}>
            <dt className="quiet">
              {FIELDS[name] ?? name} {differing && <Badge tone="warning">Changed</Badge>}
            </dt>
            <dd>{show(name, value, differing?.[name])}</dd>
          </div>
        );
      })}
    </dl>
  );
}

export function Versions({ item: { content, latestReports, target } }: { item: Case }): ReactNode {
  const earlier = latestReports
    .flatMap((report) => (report.content && !isSame(report.content, content) ? [report.content] : []))
    .filter((version, at, all) => all.findIndex((each) => isSame(each, version)) === at);
  const media = target?.media ?? (target?.avatar ? [target.avatar] : []);
  const isAsReported = latestReports.length > 0 && earlier.length === 0;
  return (
    <div className="versions" id="versions">
      {earlier.length > 0 && (
        <div className="stack">
          {earlier.map((version, at) => (
            <div key={at} className="version stack">
              <h3>{at === 0 ? 'As reported' : 'As reported earlier'}</h3>
              <Version content={version} others={content ? [content] : []} isNow={false} media={media} />
            </div>
          ))}
        </div>
      )}
      {content ? (
        <div className="version stack" data-tone={earlier.length > 0 ? 'warning' : undefined}>
          <h3>
            {isAsReported ? 'Now, the same as reported' : `Now${earlier.length > 0 ? ', changed' : ''}`}
          </h3>
          <Version content={content} others={earlier} isNow media={media} />
        </div>
      ) : (
        <div className="version stack" data-tone="bad">
          <h3>Now, deleted</h3>
          <p>It is gone for good.</p>
        </div>
      )}
    </div>
  );
}
