import { defineGate } from '@fanline/platform';

/** The previous release would show a post's replies to its new audience too. */
export const wideningGate = defineGate("Widening a post's audience");
