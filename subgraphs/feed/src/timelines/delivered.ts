// Tells every process, best effort, which posts have just reached their readers' feeds.
import type { Platform } from '@fanline/platform';
import { parsePostId, publicPostId, type PostKey } from '@fanline/posts';

const TOPIC = 'posts';

export function announceDelivered({ bus }: Platform, posts: PostKey[]): void {
  if (posts.length > 0) bus.broadcast(TOPIC, posts.map(publicPostId).join(' '));
}

export function onDelivered({ bus }: Platform, take: (posts: PostKey[]) => void): void {
  bus.listen(TOPIC, (message) => take(message.split(' ').flatMap((id) => parsePostId(id) ?? [])));
}
