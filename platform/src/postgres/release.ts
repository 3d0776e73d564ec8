/** Each release raises this, and brings its own script in `prisma/migrations/finish`. */
export const RELEASE = 3;
