// A target's labels are those that its decisions still hold, together with the check's. Several of these may hold one label,
// which then stays until the last lets go. It is pure.
import type { DecisionRow } from '@fanline/platform';

const holdersOf = (standing: DecisionRow[], label: string): DecisionRow[] =>
  standing.filter(({ heldLabels }) => heldLabels.includes(label));

/** Those of a target's labels that are the check's, or an import's. */
export const checkLabelsIn = (labels: string[], standing: DecisionRow[]): string[] =>
  labels.filter((label) => {
    const holders = holdersOf(standing, label);
    return holders.length === 0 || holders.some(({ checkLabels }) => checkLabels.includes(label));
  });

/** A label keeps its place, so that giving it again is no change. */
export const labelsAfter = (before: string[], holding: DecisionRow[], others: string[]): string[] => [
  ...new Set([
    ...before.filter((label) => others.includes(label) || holdersOf(holding, label).length > 0),
    ...others,
  ]),
];
