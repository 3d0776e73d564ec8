// Misbehaves as the reader's data tells it to.
const WAYS = {
  byData: (candidates) => candidates.map(({ data }) => data?.rank ?? 0),
  // Puts first the candidate that has exactly what the reader's data expects.
  expecting: (candidates, { subject, data }) =>
    candidates.map(({ kind, counts, reason, isAuthorFollowed, ageHours }) =>
      Number(
        JSON.stringify([subject, kind, counts, reason, isAuthorFollowed, Math.round(ageHours)]) ===
          data.expects,
      ),
    ),
  expectingSignals: (candidates, { data }) =>
    candidates.map(({ accounts, rising, similarity, engagements, shownLess }) =>
      Number(JSON.stringify([accounts, rising, similarity, engagements, shownLess]) === data.expects),
    ),
  throw: () => JSON.parse('{'),
  hang: () => new Promise(() => {}),
  drop: (candidates) => candidates.slice(1).map(() => 1),
  nan: (candidates) => candidates.map(() => NaN),
  nothing: () => undefined,
};

export default { score: (candidates, reader) => WAYS[reader.data.way](candidates, reader) };
