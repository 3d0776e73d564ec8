import { oncePer } from '@fanline/platform';
import type { Result } from '../executor.ts';

/** A notice as JSON. One that many listeners share is written once. */
export const noticeText = oncePer((notice: Result): string => JSON.stringify(notice));
