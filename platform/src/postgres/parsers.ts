import pg from 'pg';

type TypeId = Parameters<typeof pg.types.getTypeParser>[0];

const [TEXT_ARRAY, INT8_ARRAY] = [1009 as TypeId, 1016 as TypeId];
const parseTextArray = pg.types.getTypeParser(TEXT_ARRAY) as (text: string) => string[];

/** How values are read outside Prisma. The last two only save time, on every row of a feed page. */
export const PARSERS = new pg.TypeOverrides();
PARSERS.setTypeParser(pg.types.builtins.INT8, BigInt);
PARSERS.setTypeParser(INT8_ARRAY, (text) => (text === '{}' ? [] : parseTextArray(text).map(BigInt)));
PARSERS.setTypeParser(pg.types.builtins.TIMESTAMPTZ, (text) => new Date(text));
PARSERS.setTypeParser(TEXT_ARRAY, (text) => (text === '{}' ? [] : parseTextArray(text)));
