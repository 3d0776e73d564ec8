import { ofCaller } from '@fanline/users';
import type { Resolvers } from '../generated/resolvers.ts';
import { forYouPage } from './page.ts';

export const resolvers: Resolvers = { Query: { forYou: ofCaller(forYouPage) } };
