// A column that Fanline does not read may say that a row is private or gone. Leaving it out would show that row to everyone.

const NO = /^(|false|f|no|n|0|null|\\N|none|0000-00-00( 00:00:00)?)$/i;
const EVERYONE = /^(|null|\\N|public|everyone|everybody|anyone|all|world|open|visible)$/i;
const GONE_OR_HIDDEN =
  /private|protected|friends|followers|only|direct|unlisted|hidden|draft|schedul|pending|request|reject|declin|delet|remov|trash|archiv|suspend|ban|block|disab|inactive|deactiv|spam|unpub|unfollow|ended|cancel|^\d+$/i;

/** A header, in lower case and with no punctuation, that is one of the words, as in `is_hidden` or `account_hidden_at`. */
const named = (words: string): RegExp =>
  new RegExp(
    `^(is|has|was)?(soft|account|user|post|profile|follow|moderation)?(${words.replaceAll(' ', '|')})(at|on|date|time|flag|id|account|profile)?$`,
  );

/** For each sort of header, whether a value in its column says that the row is live and for everyone. */
const SORTS: [RegExp, (value: string) => boolean][] = [
  [
    /visibility|audience|privacy|^(scope|access(level)?|visibleto|sharedwith)$/,
    (value) => EVERYONE.test(value),
  ],
  [named('public visible active enabled published approved accepted confirmed'), (value) => !NO.test(value)],
  [named('status state'), (value) => !GONE_OR_HIDDEN.test(value)],
  [
    named(
      'private privat protected locked secret restricted hidden unlisted draft pending followersonly friendsonly onlyfollowers onlyfriends closefriends ' +
        'deleted delete deletion removed erased discarded trashed archived tombstoned suspended banned disabled deactivated inactive ' +
        'blocked unfollowed ended revoked rejected declined unblocked unmuted',
    ),
    (value) => NO.test(value),
  ],
];

/** The test for the values of such a column; undefined for a header that hides nothing. */
export const shownTestFor = (plainHeader: string): ((value: string) => boolean) | undefined =>
  SORTS.find(([header]) => header.test(plainHeader))?.[1];
