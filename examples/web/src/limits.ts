// `fanline dev` says what its MAX_POST_LENGTH is. An app of your own would have that number in its settings.
export const limits = { postLength: 2048 };

export async function loadLimits(): Promise<void> {
  Object.assign(limits, await (await fetch('limits.json')).json());
}
