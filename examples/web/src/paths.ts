export const profilePath = (handle: string): string => `/people/${encodeURIComponent(handle)}`;
export const postPath = (id: string): string => `/posts/${encodeURIComponent(id)}`;
export const tagPath = (tag: string): string => `/tags/${encodeURIComponent(tag)}`;
export const listPath = (id: string): string => `/lists/${encodeURIComponent(id)}`;
