// The numbers of Fanline's advisory locks. Processes of different releases share them, so they never change.

/** Held while migrations run or tables are distributed. */
export const MIGRATION_LOCK = 7_146_001;
/** Held by an import until it commits. */
export const IMPORT_LOCK = 7_146_002;
/** The first half of a two-part key. It orders new follows of an account with that account's going private. */
export const PRIVACY_LOCKS = 7_146_003;
/** Held while events are appended to the log, so that their positions rise in the order of commits. */
export const EVENT_LOG_LOCK = 7_146_004;
/** The first half of a two-part key, with one lock for each receiver of webhooks. */
export const WEBHOOK_LOCKS = 7_146_005;
/** The first half of a two-part key. It orders the changes of one space and of its members. */
export const SPACE_LOCKS = 7_146_006;
/** The first half of a two-part key. It orders the reports and decisions about one account or space, and about its posts. */
export const CASE_LOCKS = 7_146_007;
