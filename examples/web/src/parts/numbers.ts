const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 });

/** Fanline stops counting new posts and unread items at 100. */
export const upTo100 = (count: number): string => (count >= 100 ? '99+' : String(count));

export const short = (count: number): string => compact.format(count);

export const plural = (count: number, noun: string): string => (count === 1 ? noun : `${noun}s`);
